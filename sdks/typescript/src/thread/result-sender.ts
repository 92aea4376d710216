import type { Report } from "../attempt/report.js";
import type { Finished } from "./held-attempts.js";
import type { ResultCalls } from "./result-calls.js";

const MOST_RESULTS = 5_000;
const MOST_BYTES = 4 << 20;
const FIXED_BYTES_PER_RESULT = 128;
const RESEND_MS = 200;
const STALLED_MS = 250;
const MOST_REQUESTS = 4;

/**
 * Reports results until each is answered: at once when idle, and in batches that gather while a
 * request is in flight. What the worker may hold bounds how many wait here.
 */
export class ResultSender {
  #pending: Finished[] = [];
  /** Those that got no answer, and are sent again after a pause. */
  readonly #deferred: Finished[] = [];
  #requests = 0;
  #lastSentMs = 0;
  /** The batch of the newest request, while that is unanswered. */
  #newest: Finished[] | undefined;
  /** A moving average of how long a request takes. A single slow request changes it little. */
  #usualMs = 0;
  #checkIsDue = false;

  constructor(private readonly calls: ResultCalls) {}

  add(finished: Finished[]): void {
    this.#pending = this.#pending.concat(finished);
    this.#sendIfDue();
  }

  /** A request that waits on a moving partition or a frozen instance is overtaken by the next. */
  #sendIfDue(): void {
    if (this.#pending.length === 0 || this.#requests >= MOST_REQUESTS) return;
    // A service that is slow for all requests would only be slowed further by more of them.
    const patienceMs = Math.max(STALLED_MS, 3 * this.#usualMs);
    const leftMs = this.#newest ? this.#lastSentMs + patienceMs - performance.now() : 0;
    if (leftMs <= 0) {
      void this.#send(this.#takeBatch());
      this.#sendIfDue();
      return;
    }
    if (this.#checkIsDue) return;
    this.#checkIsDue = true;
    setTimeout(() => {
      this.#checkIsDue = false;
      this.#sendIfDue();
    }, leftMs);
  }

  #takeBatch(): Finished[] {
    let count = 0;
    let bytes = 0;
    for (const { report } of this.#pending) {
      bytes += mostBytesOf(report);
      if (count > 0 && (count === MOST_RESULTS || bytes > MOST_BYTES)) break;
      count++;
    }
    return this.#pending.splice(0, count);
  }

  async #send(batch: Finished[]): Promise<void> {
    const beganMs = (this.#lastSentMs = performance.now());
    this.#newest = batch;
    this.#requests++;
    await this.calls.deliver(batch);
    this.#requests--;
    if (this.#newest === batch) this.#newest = undefined;
    const tookMs = Math.min(performance.now() - beganMs, this.#usualMs + STALLED_MS);
    this.#usualMs += (tookMs - this.#usualMs) / 4;
    const unanswered = batch.filter((held) => !held.answered);
    if (unanswered.length > 0) this.#resendLater(unanswered);
    this.#sendIfDue();
  }

  #resendLater(unanswered: Finished[]): void {
    if (this.#deferred.length === 0) {
      setTimeout(() => this.add(this.#deferred.splice(0)), RESEND_MS);
    }
    this.#deferred.push(...unanswered);
  }
}

/** UTF-8 may triple a text's length, and the escapes of an error double that. */
function mostBytesOf({
  token,
  result = "",
  error = "",
  steps = "",
  wait = "",
  progress = "",
}: Report): number {
  const jsonLength = result.length + steps.length + wait.length + progress.length;
  return FIXED_BYTES_PER_RESULT + token.length + 3 * jsonLength + 6 * error.length;
}
