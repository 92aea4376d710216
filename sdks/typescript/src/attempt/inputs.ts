import type { TaskState } from "../client/status.js";
import { FatalError } from "../errors.js";
import { isCutResult } from "./cutting.js";
import type { Cause } from "./flow.js";

/** How one child or dependency has ended. Its state is null if it does not exist. */
export type Input<Result = unknown> = { id: string; orderingKey: string | null } & (
  | { state: "succeeded"; result: Result; error: string | null }
  | { state: Exclude<TaskState, "succeeded"> | null; result?: unknown; error: string | null }
);

/**
 * A task's children or dependencies, in the order given. They are fetched a page at a time as you
 * go through them, which must be during the attempt.
 */
export class Inputs<Result = unknown> implements AsyncIterable<Input<Result>> {
  /** Whether the wait ended by its time, which has cancelled the children that were open. */
  readonly timedOut: boolean;
  /** Whether every one has succeeded in time. */
  readonly allSucceeded: boolean;
  readonly #step: string;
  readonly #failed: number;
  readonly #fetch: () => AsyncIterable<Input> | Iterable<Input>;

  /** @internal */
  constructor(step: string, cause: Cause, fetch: () => AsyncIterable<Input> | Iterable<Input>) {
    this.#step = step;
    this.#failed = cause.failed ?? 0;
    this.#fetch = fetch;
    this.timedOut = cause.by === "time";
    this.allSucceeded = !this.timedOut && this.#failed === 0;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Input<Result>, void> {
    yield* this.#fetch() as AsyncIterable<Input<Result>>;
  }

  /**
   * The results, one at a time. Unless all have succeeded it throws a `FatalError`, after which a
   * retry of the task runs only the others again.
   */
  async *results(): AsyncGenerator<Result, void> {
    if (!this.allSucceeded) throw new FatalError(await this.#describeFailure());
    for await (const { id, result } of this) {
      if (isCutResult(result)) {
        throw new FatalError(`the result of ${id}, at step "${this.#step}", was not kept whole`);
      }
      yield result as Result;
    }
  }

  /** The same results, all in memory. */
  async all(): Promise<Result[]> {
    const results: Result[] = [];
    for await (const result of this.results()) results.push(result);
    return results;
  }

  async #describeFailure(): Promise<string> {
    const what = this.timedOut
      ? "the time ran out for the children"
      : `${this.#failed} of the children did not succeed`;
    const summary = `${what} at step "${this.#step}"`;
    for await (const { id, state, error } of this) {
      if (state === "succeeded") continue;
      const cause = error ? `: ${error}` : "";
      return `${summary}; the first is ${id}, which is ${state ?? "missing"}${cause}`;
    }
    return summary;
  }
}
