import { setImmediate as nextTurn } from "node:timers/promises";
import { currentAttempt } from "../ambient.js";
import { Attempt } from "../attempt/attempt.js";
import type { Assignment, Host, Receipt } from "../attempt/host.js";
import type { Input } from "../attempt/inputs.js";
import { afterStop, CANCELLED, type News } from "../attempt/report.js";
import { runAttempt } from "../attempt/run-attempt.js";
import type { Client } from "../client/client.js";
import { toMs } from "../duration.js";
import { fromJson, toJson } from "../json.js";
import type { Logger } from "../logger.js";
import type { Runnable } from "../task-type.js";
import { iso, type StoredTask } from "./stored-task.js";
import type { TaskStore } from "./task-store.js";

/** Ends a test whose flow never does, which would otherwise spin for as long as memory lasts. */
const MOST_ATTEMPTS = 100_000;

/** Runs the stored tasks' attempts as a worker does, and skips the time between them. */
export class Runner implements Host {
  readonly #running = new Map<Attempt, StoredTask>();
  /** How many calls within each handler are waiting for another task. */
  readonly #waitingHandlers = new Map<Attempt, number>();
  #wakers: (() => void)[] = [];
  #attemptsMade = 0;

  constructor(
    private readonly store: TaskStore,
    private readonly types: Map<string, Runnable>,
    readonly client: Client,
    readonly logger: Logger,
  ) {}

  report(attempt: Attempt, news: News): Promise<Receipt> {
    const task = this.#running.get(attempt);
    if (task) this.store.note(task, news);
    return Promise.resolve(task ? "accepted" : "stale");
  }

  async *inputs(attempt: Attempt, step: string): AsyncIterable<Input> {
    await nextTurn();
    const task = this.#running.get(attempt);
    if (!task) throw new Error("inputs can be read only during the attempt");
    yield* copy(this.store.inputs(task, step));
  }

  hasHandlerFor(task: StoredTask): boolean {
    return this.types.has(task.record.type);
  }

  /** Lets a run that is waiting for a handler look at the tasks again. */
  wake(): void {
    for (const wake of this.#wakers.splice(0)) wake();
  }

  /**
   * Runs tasks until `done`, or until nothing more happens by `limitMs`. The clock stands still
   * while a handler runs, unless that is itself waiting here for another task.
   */
  async runUntil(done: () => boolean, limitMs: number): Promise<void> {
    const caller = currentAttempt.getStore();
    const attemptsBefore = this.#attemptsMade;
    this.#countWaiting(caller, 1);
    try {
      for (;;) {
        const startable = this.store.startable();
        if (done()) return;
        for (const task of startable) this.#start(task);
        if (this.#attemptsMade - attemptsBefore > MOST_ATTEMPTS) {
          throw new Error(`the tasks have not come to rest after ${MOST_ATTEMPTS} attempts`);
        }
        if (this.#anyHandlerBusy()) {
          await new Promise<void>((resolve) => this.#wakers.push(resolve));
          await nextTurn();
        } else if (!(await this.#skipTime(done, limitMs))) {
          return;
        }
      }
    } finally {
      this.#countWaiting(caller, -1);
    }
  }

  /** Moves the clock to the next event. Gives false if there is none by the limit. */
  async #skipTime(done: () => boolean, limitMs: number): Promise<boolean> {
    const beforeMs = this.store.nowMs;
    // Other runs, such as that of a waiting handler, first get to see what has just happened.
    this.wake();
    // A run that is woken lets one turn pass itself.
    await nextTurn();
    await nextTurn();
    const due = this.store.startable().some((task) => this.hasHandlerFor(task));
    if (due || done() || this.#anyHandlerBusy() || this.store.nowMs !== beforeMs) return true;
    const nextMs = this.store.nextEventMs();
    if (nextMs === Infinity || nextMs > limitMs) return false;
    this.store.nowMs = nextMs;
    return true;
  }

  #anyHandlerBusy(): boolean {
    for (const attempt of this.#running.keys()) {
      if (!this.#waitingHandlers.has(attempt)) return true;
    }
    return false;
  }

  #countWaiting(attempt: Attempt | undefined, change: number): void {
    if (!attempt) return;
    const count = (this.#waitingHandlers.get(attempt) ?? 0) + change;
    if (count > 0) this.#waitingHandlers.set(attempt, count);
    else this.#waitingHandlers.delete(attempt);
    this.wake();
  }

  #start(task: StoredTask): void {
    const type = this.types.get(task.record.type);
    // A handler that started just before it may have cancelled it.
    if (!type || !task.queued) return;
    task.state = "running";
    task.started = true;
    task.attempts++;
    const payloadJson = () => task.record.payloadJson ?? toJson(task.record.payload);
    const attempt = new Attempt(this.#assignmentOf(task), this, payloadJson);
    task.attempt = attempt;
    this.#running.set(attempt, task);
    void runAttempt(type, attempt).then((report) => {
      this.#running.delete(attempt);
      this.store.finish(task, afterStop(report, task.cancelAsked ? CANCELLED : undefined));
      this.wake();
    });
  }

  #assignmentOf(task: StoredTask): Assignment {
    const { type, payload = null, timeout = "1h", traceparent, scheduledFor } = task.record;
    return copy({
      token: `attempt-${++this.#attemptsMade}`,
      id: task.id,
      type,
      tenant: task.tenant,
      orderingKey: task.orderingKey,
      payload,
      attempt: task.attempts,
      runAt: iso(task.runAtMs),
      deadline: iso(this.store.nowMs + toMs("timeout", timeout)),
      scheduledFor,
      traceparent,
      steps: Object.fromEntries(task.steps),
      inputs: [...task.inputs.keys()],
    });
  }
}

/** A handler may change what it is given, which must not reach the store. */
function copy<T>(value: T): T {
  return fromJson(toJson(value)) as T;
}
