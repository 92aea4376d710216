import { isCutResult } from "../attempt/cutting.js";
import { type Duration, FOREVER_MS, toMs } from "../duration.js";
import { NoResultError } from "../errors.js";
import { query, type Request, segment } from "../http/call.js";
import type { Service } from "../http/transport.js";
import { fromJson, toJson } from "../json.js";
import { RecordBatch } from "./record-batch.js";
import { type Explanation, isFinal, type TaskRef, type TaskStatus } from "./status.js";

export interface WaitOptions {
  /** How long to wait. By default there is no limit. */
  atMost?: Duration;
  /** Ends the wait, which then rejects. The task goes on. */
  abortSignal?: AbortSignal;
}

/** How long an instance may stay silent beyond the wait that it was asked for. */
const GRACE_MS = 10_000;

/** Reads and steers one task. A call that the service refuses rejects with a `SchedulerError`. */
export class TaskHandle<Result = unknown> implements TaskRef {
  readonly id: string;
  readonly tenant: string;
  readonly orderingKey: string | null | undefined;
  readonly #service: Service;

  /** @internal */
  constructor(service: Service, task: TaskRef & { tenant: string }) {
    this.#service = service;
    this.id = task.id;
    this.tenant = task.tenant;
    this.orderingKey = task.orderingKey;
  }

  /** The task as it is now, or `undefined` if the service keeps no such task. */
  async get(): Promise<TaskStatus<Result> | undefined> {
    const reply = await this.#service.callPatiently({ method: "GET", target: this.#target("") });
    return reply.status === 404 ? undefined : (reply.read(fromJson) as TaskStatus<Result>);
  }

  /** The task as soon as it is final, or as it is when the time is up. */
  async wait({ atMost = FOREVER_MS, abortSignal }: WaitOptions = {}): Promise<TaskStatus<Result>> {
    let leftMs = toMs("atMost", atMost);
    const endMs = this.#service.nowMs() + leftMs;
    for (;;) {
      const holdMs = Math.ceil(Math.min(leftMs, this.#service.longestHoldMs));
      const task = await this.#call({
        method: "GET",
        target: this.#target("", { wait: `${holdMs}ms` }),
        timeoutMs: holdMs + GRACE_MS,
        held: true,
        abortSignal,
      });
      leftMs = endMs - this.#service.nowMs();
      if (isFinal(task.state) || leftMs <= 0) return task;
    }
  }

  /** Waits for the task's result. Rejects with a `NoResultError` unless it succeeds in time. */
  async result(options?: WaitOptions): Promise<Result> {
    const task = await this.wait(options);
    if (task.state !== "succeeded") {
      const state = isFinal(task.state) ? task.state : `still ${task.state}`;
      const cause = task.error ? `: ${task.error}` : "";
      throw new NoResultError(`task ${this.id} is ${state}${cause}`, task);
    }
    if (task.redacted || isCutResult(task.result)) {
      const fate = task.redacted ? "is hidden from this token" : "was not kept whole";
      throw new NoResultError(`task ${this.id} succeeded, but its result ${fate}`, task);
    }
    return task.result as Result;
  }

  /**
   * Cancels the task. If it comes back `running`, its worker has been told, and it ends cancelled
   * unless it succeeds first. The status of a refusal is 404 if it is unknown, or 409 if it ended.
   */
  async cancel(): Promise<TaskStatus<Result>> {
    return this.#call({ method: "DELETE", target: this.#target("") });
  }

  /**
   * Makes a waiting task due now, or starts a dead, cancelled or expired one over. With `fresh`,
   * it loses its steps and signals, and gets new children.
   */
  async retry({ fresh }: { fresh?: boolean } = {}): Promise<TaskStatus<Result>> {
    return this.#call({ method: "POST", target: this.#target("/retry", { fresh }) });
  }

  /** Sends a signal, which is kept if the task or its wait is yet to come. */
  async signal(name: string, payload?: unknown): Promise<void> {
    const { id, tenant, orderingKey } = this;
    const batch = new RecordBatch(this.#service);
    await batch.add(toJson({ op: "signal", id, tenant, orderingKey, signal: name, payload }));
    await batch.send();
  }

  /** Says why the task is not running. */
  async why(): Promise<Explanation> {
    const target = this.#target("/why");
    return (await this.#service.callPatiently({ method: "GET", target })).read() as Explanation;
  }

  async #call(request: Request): Promise<TaskStatus<Result>> {
    return (await this.#service.callPatiently(request)).read(fromJson) as TaskStatus<Result>;
  }

  #target(suffix: string, more: Record<string, string | boolean | undefined> = {}): string {
    const orderingKey = this.orderingKey === null ? "" : this.orderingKey;
    const parameters = query({ tenant: this.tenant, orderingKey, ...more });
    return `/v1/tasks/${segment(this.id)}${suffix}${parameters}`;
  }
}
