import { setTimeout as sleep } from "node:timers/promises";
import { SchedulerError } from "../errors.js";
import type { Reply, Request } from "./call.js";
import type { Connection } from "./connection.js";
import { Instance } from "./instance.js";

/** What a client needs of the service. The test kit has one that lives in memory. */
export interface Service {
  /** Repeats the call until it gets a lasting answer, or its patience ends. */
  callPatiently(request: Request): Promise<Reply>;
  /** The longest that one call waits for a task's end. */
  readonly longestHoldMs: number;
  /** The clock by which waits are measured. */
  nowMs(): number;
}

/** Calls one instance until it fails, and then the next. */
export class Transport implements Service {
  /** Short enough for the idle limits of most proxies. */
  readonly longestHoldMs = 25_000;
  readonly #instances: Instance[];
  readonly #retryForMs: number;
  #current = 0;

  constructor({ addresses, tls, retryForMs }: Connection) {
    this.#instances = addresses.map((address) => new Instance(address, tls));
    this.#retryForMs = retryForMs;
  }

  nowMs(): number {
    return performance.now();
  }

  /** Makes the call once. If it may be tried again, the next call goes to the next instance. */
  async call(request: Request): Promise<Reply> {
    const index = this.#current;
    let served = false;
    try {
      const reply = await (this.#instances[index] as Instance).exchange(request);
      served = !reply.tryAgain;
      return reply;
    } finally {
      if (!served && this.#current === index && !request.abortSignal?.aborted) {
        this.#current = (index + 1) % this.#instances.length;
      }
    }
  }

  /** Each instance is tried at least once. After `patienceMs`, the last try's end stands. */
  async callPatiently(request: Request, patienceMs = this.#retryForMs): Promise<Reply> {
    // The time for which the service held a call was no outage, so that counts from its failure.
    let endMs = request.held ? undefined : this.nowMs() + patienceMs;
    const leftMs = () => {
      const nowMs = this.nowMs();
      return (endMs ??= nowMs + patienceMs) - nowMs;
    };
    for (let tries = 1; ; tries++) {
      const spent = () => leftMs() <= 0 && this.triedAll(tries);
      let pauseMs = this.pauseMsAfter(tries);
      try {
        const reply = await this.call(request);
        if (!reply.tryAgain || spent()) return reply;
        if (reply.status === 429) {
          const askedMs = 1_000 * (Number(reply.headers["retry-after"]) || 0);
          pauseMs = Math.max(pauseMs, Math.min(askedMs, leftMs()));
        }
      } catch (error) {
        request.abortSignal?.throwIfAborted();
        if (!(error instanceof SchedulerError) || spent()) throw error;
      }
      await sleep(pauseMs, undefined, { signal: request.abortSignal }).catch(() => {
        request.abortSignal?.throwIfAborted();
      });
    }
  }

  triedAll(failures: number): boolean {
    return failures >= this.#instances.length;
  }

  /** The pause after so many failures in a row: none while an instance is untried. */
  pauseMsAfter(failures: number): number {
    if (!this.triedAll(failures)) return 0;
    return (50 << Math.min(failures - this.#instances.length, 4)) * (1 + Math.random() / 4);
  }
}
