import { setImmediate } from "node:timers";
import { inspect } from "node:util";
import { Attempt } from "../attempt/attempt.js";
import type { Assignment, Host } from "../attempt/host.js";
import type { Report } from "../attempt/report.js";
import { type FinalReport, runAttempt } from "../attempt/run-attempt.js";
import { ReleaseError } from "../errors.js";
import { fromJson } from "../json.js";
import type { Runnable } from "../task-type.js";
import { claim, type ToPoller } from "./messages.js";
import type { WorkerOptions } from "./options.js";
import { rawPayloads } from "./raw-payloads.js";

/** After starting handlers for so long, the worker lets the application's own events in. */
const TURN_MS = 5;
/** A handler that returns to the event loop within this time holds nobody up. */
const QUICK_MS = 1;

/** The tasks of one poll, of which those from `next` on have not been looked at. */
interface Batch {
  tasks: Assignment[];
  claims: Int32Array;
  next: number;
  payloadJsonOf: (token: string) => string;
}

/** Stands in for a type that the worker did not ask for. Another worker may know it. */
const UNKNOWN_TYPE: Runnable = {
  name: "",
  defaults: {},
  run() {
    throw new ReleaseError("the worker has no handler for this type");
  },
};

/**
 * Runs up to `count` handlers at once on the application's thread. The reports of one turn of the
 * event loop go to the polling thread in one message.
 */
export class Slots {
  readonly #waiting: Batch[] = [];
  readonly #running = new Map<string, Attempt>();
  readonly #quickTypes = new Set<string>();
  #reports: Report[] = [];
  #tookMs = 0;
  #turnEndIsDue = false;
  /** When this turn's first handler started, if one has. */
  #turnBeganMs: number | undefined;
  #roomWanted = false;

  constructor(
    private readonly count: number,
    private readonly types: Map<string, Runnable>,
    private readonly host: Host,
    private readonly onAttemptEnd: WorkerOptions["onAttemptEnd"],
    private readonly post: (message: ToPoller) => void,
  ) {}

  get busy(): number {
    return this.#running.size;
  }

  add(reply: string, claims: Int32Array): void {
    const { tasks } = fromJson(reply) as { tasks: Assignment[] };
    let payloads: Map<string, string> | undefined;
    const payloadJsonOf = (token: string) => (payloads ??= rawPayloads(reply)).get(token) ?? "null";
    this.#waiting.push({ tasks, claims, next: 0, payloadJsonOf });
    this.#startWaiting();
  }

  stop(tokens: string[], reason: string): void {
    for (const token of tokens) this.#running.get(token)?.stop(reason);
  }

  /** Nobody is left to report to. */
  abandon(reason: string): void {
    this.#waiting.length = 0;
    this.stop([...this.#running.keys()], reason);
  }

  /** Tells the polling thread as soon as a task could start. */
  tellOfRoom(): void {
    this.#roomWanted = true;
    this.#endTurnSoon();
  }

  #startWaiting(): void {
    for (let batch; this.#running.size < this.count && (batch = this.#waiting[0]);) {
      const assignment = batch.tasks[batch.next];
      if (!assignment) {
        this.#waiting.shift();
        continue;
      }
      const nowMs = performance.now();
      const quick = this.#quickTypes.has(assignment.type);
      // A handler that may block the event loop waits until those before it have been reported.
      if (this.#turnBeganMs !== undefined && (!quick || nowMs - this.#turnBeganMs > TURN_MS))
        return;
      if (!claim(batch.claims, batch.next++)) continue;
      if (!quick) this.#sendReports();
      this.#turnBeganMs ??= nowMs;
      this.#endTurnSoon();
      this.#start(new Attempt(assignment, this.host, batch.payloadJsonOf), nowMs);
    }
  }

  #start(attempt: Attempt, beganMs: number): void {
    this.#running.set(attempt.assignment.token, attempt);
    void runAttempt(this.types.get(attempt.type) ?? UNKNOWN_TYPE, attempt).then((report) =>
      this.#finish(attempt, report, performance.now() - beganMs),
    );
    if (performance.now() - beganMs < QUICK_MS) this.#quickTypes.add(attempt.type);
    else this.#quickTypes.delete(attempt.type);
  }

  #finish(attempt: Attempt, report: FinalReport, tookMs: number): void {
    this.#running.delete(report.token);
    this.#reports.push(report);
    this.#tookMs += tookMs;
    if (this.onAttemptEnd) void this.#tellOfEnd(attempt, report, tookMs);
    this.#endTurnSoon();
    this.#startWaiting();
  }

  async #tellOfEnd(attempt: Attempt, { outcome, error }: FinalReport, tookMs: number) {
    try {
      await this.onAttemptEnd?.(attempt, { outcome, error, tookMs });
    } catch (thrown) {
      this.host.logger.warn(`onAttemptEnd failed on ${attempt.toString()}: ${inspect(thrown)}`);
    }
  }

  #endTurnSoon(): void {
    if (this.#turnEndIsDue) return;
    this.#turnEndIsDue = true;
    setImmediate(() => {
      this.#turnEndIsDue = false;
      this.#turnBeganMs = undefined;
      this.#sendReports();
      if (this.#roomWanted && this.#running.size < this.count) {
        this.#roomWanted = false;
        this.post({ kind: "room" });
      }
      this.#startWaiting();
    });
  }

  #sendReports(): void {
    if (this.#reports.length === 0) return;
    this.post({ kind: "reports", reports: this.#reports, tookMs: this.#tookMs });
    this.#reports = [];
    this.#tookMs = 0;
  }
}
