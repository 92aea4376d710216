import { setTimeout as sleep } from "node:timers/promises";
import { toMs } from "../duration.js";
import { messageOf, SchedulerError } from "../errors.js";
import { type Reply, type Request, segment } from "../http/call.js";
import type { Transport } from "../http/transport.js";
import type { ThreadSettings } from "../worker/messages.js";
import type { HeldAttempts } from "./held-attempts.js";

const LONGEST_WAIT_MS = 5_000;
const SHORTEST_GRACE_MS = 2_000;
const LONGEST_GRACE_MS = 10_000;
const IDLE_PACE_MS = 10;

/** What a poll asks for. */
export interface Offer {
  slots: number;
  ahead: number;
}

/** The service's answer to a poll, as far as this thread reads it. */
export interface Work {
  tasks: { token: string; orderingKey?: string | null }[];
  cancel?: string[];
  retire?: boolean;
  elastic?: boolean;
  lease?: string;
}

/** The side of a worker that decides what to ask for, and acts on the answers. */
export interface PollListener {
  offer(listed: number): Offer;
  answered(work: Work, text: string, offer: Offer): void;
  /** `everywhere` says that each instance has now been tried. */
  failed(cause: string, everywhere: boolean): void;
  /** A proxy refused a poll that listed so many attempts. */
  tooLarge(listed: number): void;
  /** The service refuses the worker from the start, and no more polls follow. */
  refused(reply: Reply): void;
}

/** Keeps one poll open, which fetches a worker's tasks and is its heartbeat. */
export class PollLoop {
  leaseMs = 20_000;
  /** When the last answered poll was sent. The service's lease cannot have begun earlier. */
  #heardMs = performance.now();
  #sequence = 0;
  /** The polls that are unanswered, oldest first, by their sequence numbers. */
  readonly #open = new Map<number, Offer>();
  /** Counts the calls of `renew`. A loop ends once it is not the latest. */
  #generation = 0;
  #registered = false;
  #over = false;

  constructor(
    private readonly settings: ThreadSettings,
    private readonly transport: Transport,
    private readonly held: HeldAttempts,
    private readonly listener: PollListener,
  ) {}

  get unheardMs(): number {
    return performance.now() - this.#heardMs;
  }

  /** Whether a poll that offered slots is still open, and so may yet bring tasks. */
  get askingForWork(): boolean {
    return [...this.#open.values()].some((offer) => offer.slots > 0);
  }

  /**
   * Starts polling anew, with the offer as it is now, and resolves when the first poll is over.
   * That ends the one before it, whose reply still counts: hanging up on it could lose tasks.
   */
  renew(): Promise<void> {
    return new Promise((resolve) => void this.#loop(++this.#generation, resolve));
  }

  /** Says goodbye. If that is lost, the service notices at the end of the lease. */
  async leave(): Promise<void> {
    this.#over = true;
    if (!this.#registered) return;
    const sequence = ++this.#sequence;
    const running = this.held.tokensForPoll(sequence, 0);
    const goodbye = this.#request({ slots: 0, sequence, running, leaving: true }, 0);
    await this.transport.callPatiently(goodbye, 0);
  }

  async #loop(generation: number, afterFirst: () => void): Promise<void> {
    const current = () => generation === this.#generation && !this.#over;
    let failures = 0;
    let hasty = 0;
    for (let first = true; current(); first = false) {
      // The first answer tells the lease. Later, two whole waits must fit well before the cut-off.
      const waitMs = first || failures > 0 ? 0 : Math.min(LONGEST_WAIT_MS, this.leaseMs / 5);
      const beganMs = performance.now();
      const outcome = await this.#poll(Math.floor(waitMs));
      if (first) afterFirst();
      if (!current()) break;
      if (typeof outcome === "string") {
        this.listener.failed(outcome, this.transport.triedAll(++failures));
        await sleep(this.transport.pauseMsAfter(failures));
        continue;
      }
      failures = 0;
      // A service that does not hold polls, as for a retired worker, must not make this spin.
      hasty = outcome === 0 && performance.now() - beganMs < IDLE_PACE_MS ? hasty + 1 : 0;
      if (hasty >= 3) await sleep(IDLE_PACE_MS);
    }
    afterFirst();
  }

  /** Gives the number of tasks that came, or why the poll failed. */
  async #poll(waitMs: number): Promise<number | string> {
    const sequence = ++this.#sequence;
    const [oldestOpen = sequence] = this.#open.keys();
    const running = this.held.tokensForPoll(sequence, oldestOpen);
    const offer = this.listener.offer(running.length);
    const fields = { slots: offer.slots, ahead: offer.ahead || undefined, sequence, running };
    const sentMs = performance.now();
    this.#open.set(sequence, offer);
    let reply: Reply;
    let work: Work;
    try {
      reply = await this.transport.call(this.#request(fields, waitMs));
      if (!reply.ok) return this.#refusal(reply, running.length);
      work = workOf(reply);
      this.leaseMs = toMs("the lease", work.lease ?? this.leaseMs);
    } catch (error) {
      return messageOf(error);
    } finally {
      this.#open.delete(sequence);
    }
    this.#registered = true;
    this.#heardMs = Math.max(this.#heardMs, sentMs);
    if (!this.#over) this.listener.answered(work, reply.text, offer);
    return work.tasks.length;
  }

  #refusal(reply: Reply, listed: number): string {
    // A wrong token or URL shows at once. A later refusal may be one instance in mid-upgrade.
    if (!this.#registered && reply.status < 500 && reply.status !== 409 && !reply.tryAgain) {
      this.#over = true;
      this.listener.refused(reply);
    } else if (reply.status === 413) {
      this.listener.tooLarge(listed);
    }
    return reply.detail;
  }

  #request(fields: object, waitMs: number): Request {
    const { name, pool, types } = this.settings;
    // Short enough to get from a frozen instance to another within the lease.
    const graceMs = Math.max(SHORTEST_GRACE_MS, Math.min(LONGEST_GRACE_MS, this.leaseMs / 4));
    return {
      method: "POST",
      target: `/v1/pools/${segment(pool)}/poll`,
      body: JSON.stringify({ worker: name, types, wait: `${waitMs}ms`, ...fields }),
      timeoutMs: waitMs + graceMs,
      held: true,
    };
  }
}

function workOf(reply: Reply): Work {
  const work = reply.read() as Partial<Work> | null;
  if (!Array.isArray(work?.tasks)) {
    throw new SchedulerError(reply.status, "the reply to a poll has no tasks; check the URL");
  }
  return work as Work;
}
