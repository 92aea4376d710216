import { UNCLAIMED } from "../worker/messages.js";
import type { Held } from "./held-attempts.js";

const TICK_MS = 20;
/** The protocol gives a task that was taken ahead 50 ms to start. */
const TICKS_IF_AHEAD = 3;
/** A task within the slots waits only if the event loop is blocked, and is given a second. */
const TICKS_OTHERWISE = 50;

/**
 * Notices tasks that do not start, so that other workers can have them. It counts its own ticks
 * and not the time, since a pause of the whole process is no sign of a slow handler.
 */
export class StartWatch {
  #batches: { attempts: Held[]; claims: Int32Array; ticksLeft: number }[] = [];

  constructor(private readonly onOverdue: (attempts: Held[]) => void) {}

  add(attempts: Held[], claims: Int32Array, ahead: boolean): void {
    this.#batches.push({ attempts, claims, ticksLeft: ahead ? TICKS_IF_AHEAD : TICKS_OTHERWISE });
    if (this.#batches.length === 1) setTimeout(() => this.#tick(), TICK_MS);
  }

  #tick(): void {
    const waiting = this.#batches.filter((batch) => batch.claims.includes(UNCLAIMED));
    const overdue = waiting.filter((batch) => --batch.ticksLeft === 0);
    this.#batches = waiting.filter((batch) => batch.ticksLeft > 0);
    if (this.#batches.length > 0) setTimeout(() => this.#tick(), TICK_MS);
    if (overdue.length > 0) this.onOverdue(overdue.flatMap((batch) => batch.attempts));
  }
}
