import { Client } from "../client/client.js";
import type { TaskStatus } from "../client/status.js";
import { type Duration, toMs } from "../duration.js";
import type { Jsonified } from "../json.js";
import type { Logger } from "../logger.js";
import { byName, type PayloadArguments, type Runnable, type Submittable } from "../task-type.js";
import { MemoryService } from "./memory-service.js";
import { Runner } from "./runner.js";
import { TaskStore } from "./task-store.js";

export interface TestSchedulerOptions {
  /** The types that run, whatever their pools. Tasks of other types are only recorded. */
  tasks?: readonly Runnable[];
  /** Where its clock starts. By default, at the real time. */
  now?: Date;
  /** Gets what a worker would log, such as handlers' errors. By default that is left out. */
  logger?: Logger;
}

/** A task that was submitted or made as a child, as it is now. */
export interface SubmittedTask<Payload = unknown, Result = unknown> extends TaskStatus<Result> {
  payload: Payload;
}

const SILENT: Logger = { info: () => undefined, warn: () => undefined, error: () => undefined };

/**
 * A scheduler in memory, for tests. Handlers run as they do in a worker, but only during `run`,
 * `advance`, or a handle's `wait` or `result`. Its clock skips to whatever happens next.
 */
export class TestScheduler {
  /** Give it to the code under test, or to `setDefaultClient`. Handlers get it by themselves. */
  readonly client: Client;
  readonly #store: TaskStore;
  readonly #runner: Runner;

  constructor({ tasks = [], now = new Date(), logger = SILENT }: TestSchedulerOptions = {}) {
    this.#store = new TaskStore(now.getTime());
    this.client = new Client({ service: new MemoryService(this.#store, () => this.#runner) });
    this.#runner = new Runner(this.#store, byName(tasks), this.client, logger);
  }

  /** The time on its clock. `Date.now()` is left as it is. */
  get now(): Date {
    return new Date(this.#store.nowMs);
  }

  /** Submits a task, runs it to its end with all that it waits for, and gives its result. */
  async run<Payload, Returned>(
    type: Submittable<Payload, Returned>,
    ...given: PayloadArguments<NoInfer<Payload>>
  ): Promise<Jsonified<Returned>> {
    return (await this.client.submit<Payload, Returned>(type, ...given)).result();
  }

  /** Moves the clock on, and runs what falls due on the way. With no length, runs what is due. */
  async advance(length: Duration = 0): Promise<void> {
    const endMs = this.#store.nowMs + toMs("the length", length);
    await this.#runner.runUntil(() => false, endMs);
    this.#store.nowMs = Math.max(this.#store.nowMs, endMs);
  }

  /** The tasks that were submitted or made as children, in order: all, or those of one type. */
  submitted<Payload = unknown, Returned = unknown>(
    type?: Submittable<Payload, Returned>,
  ): SubmittedTask<Jsonified<Payload>, Jsonified<Returned>>[] {
    return this.#store.made
      .filter((task) => !type || task.record.type === type.name)
      .map((task) => task.statusAt(this.#store.nowMs)) as SubmittedTask<
      Jsonified<Payload>,
      Jsonified<Returned>
    >[];
  }
}
