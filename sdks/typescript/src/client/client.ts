import { currentAttempt } from "../ambient.js";
import { durationText, timeText } from "../duration.js";
import { query } from "../http/call.js";
import { connectionOf, type ConnectionOptions } from "../http/connection.js";
import { type Service, Transport } from "../http/transport.js";
import type { Jsonified } from "../json.js";
import type { TaskRecord } from "../task-record.js";
import type { PayloadArguments, Submittable } from "../task-type.js";
import type { Tracing } from "../tracing.js";
import { itemsOf } from "./pages.js";
import { RecordBatch } from "./record-batch.js";
import { Schedules } from "./schedules.js";
import type { TaskFilter, TaskRef, TaskSummary } from "./status.js";
import { TaskHandle } from "./task-handle.js";

export interface ClientOptions extends ConnectionOptions {
  /** The tenant of calls that name none. By default `default`. */
  tenant?: string;
  /** Makes submits carry the active span, as with `openTelemetry(api)`. */
  tracing?: Tracing;
  /** @internal */
  service?: Service;
}

/** One call acts on up to 10,000 tasks. */
const BULK_TIMEOUT_MS = 120_000;

/**
 * Submits, finds and steers tasks and schedules. It connects at its first call, and has nothing to
 * close. A call that gets no lasting answer is repeated on the next instance.
 */
export class Client {
  readonly schedules: Schedules;
  readonly #options: ClientOptions;
  readonly #service: Service;
  readonly #tenant: string;

  constructor(options: ClientOptions = {}) {
    this.#options = options;
    this.#service = options.service ?? new Transport(connectionOf(options));
    this.#tenant = options.tenant ?? "default";
    this.schedules = new Schedules(this.#service, this.#tenant);
  }

  /** A client for another tenant, which shares this one's connections. */
  forTenant(tenant: string): Client {
    return new Client({ ...this.#options, service: this.#service, tenant });
  }

  /** Submits a task, and resolves once the service has it. */
  async submit<Payload, Returned>(
    type: Submittable<Payload, Returned>,
    ...[payload, options]: PayloadArguments<NoInfer<Payload>>
  ): Promise<TaskHandle<Jsonified<Returned>>> {
    const [handle] = await this.submitMany([type.record(payload, options)]);
    return handle as TaskHandle<Jsonified<Returned>>;
  }

  /**
   * Submits any number of tasks in order, in as few requests as the limits allow. If it rejects,
   * some may have been submitted; submitting the same records again is safe.
   */
  async submitMany<Task extends TaskRecord>(
    records: Iterable<Task> | AsyncIterable<Task>,
  ): Promise<TaskHandle<Required<Task>["resultType"]>[]> {
    const attempt = currentAttempt.getStore();
    const tracing = this.#options.tracing ?? attempt?.host.tracing;
    const trace = tracing?.traceparent() ?? attempt?.traceparent;
    const batch = new RecordBatch(this.#service);
    const handles: TaskHandle<Required<Task>["resultType"]>[] = [];
    for await (const record of records) {
      const { id } = record;
      const { tenant = this.#tenant, orderingKey = null, traceparent = trace } = record.options;
      await batch.add(await record.write({ id, tenant, traceparent }));
      handles.push(new TaskHandle(this.#service, { id, tenant, orderingKey }));
    }
    await batch.send();
    return handles;
  }

  /** A handle to get, wait for, cancel, retry or signal a task. It makes no call. */
  task<Result = unknown>(task: string | TaskRef): TaskHandle<Result> {
    const {
      id,
      tenant = this.#tenant,
      orderingKey,
    }: TaskRef = typeof task === "string" ? { id: task } : task;
    return new TaskHandle(this.#service, { id, tenant, orderingKey });
  }

  /** The tasks that match: open ones by `runAt`, and final ones newest first. */
  list(filter: TaskFilter = {}): AsyncGenerator<TaskSummary, void> {
    const parameters = { ...this.#parametersOf(filter), limit: 1_000 };
    return itemsOf("tasks", (cursor) =>
      this.#service.callPatiently({
        method: "GET",
        target: `/v1/tasks${query({ ...parameters, cursor })}`,
      }),
    );
  }

  /**
   * Cancels or retries all tasks that match, and counts them. Give a retry a `state`: without one,
   * it also makes every matching task that is scheduled for later due now.
   */
  async bulk(
    action: "cancel" | "retry",
    filter: TaskFilter,
    { dryRun }: { dryRun?: boolean } = {},
  ): Promise<number> {
    // An unset variable would otherwise widen the action to tasks that were not meant.
    for (const [name, value] of Object.entries(filter)) {
      if (value === undefined || value === null) {
        throw new RangeError(`the filter's ${name} is ${value}`);
      }
    }
    let total = 0;
    let cursor: string | undefined;
    do {
      const reply = await this.#service.callPatiently({
        method: "POST",
        target: "/v1/bulk",
        body: JSON.stringify({ action, filter: this.#parametersOf(filter), dryRun, cursor }),
        timeoutMs: BULK_TIMEOUT_MS,
      });
      const page = reply.read() as { count: number; cursor: string | null };
      total += page.count;
      cursor = page.cursor ?? undefined;
    } while (cursor !== undefined);
    return total;
  }

  #parametersOf(filter: TaskFilter): Record<string, string | undefined> {
    return {
      ...filter,
      state: typeof filter.state === "object" ? filter.state.join(",") : filter.state,
      tenant: filter.tenant ?? this.#options.tenant,
      type: typeof filter.type === "object" ? filter.type.name : filter.type,
      lateBy: durationText("lateBy", filter.lateBy),
      from: timeText("from", filter.from),
      to: timeText("to", filter.to),
      dueFrom: timeText("dueFrom", filter.dueFrom),
      dueTo: timeText("dueTo", filter.dueTo),
    };
  }
}
