import type { Context } from "./attempt/context.js";
import { defaultClient } from "./client/default-client.js";
import type { ScheduleOptions } from "./client/schedules.js";
import type { ScheduleStatus, TaskRef } from "./client/status.js";
import type { TaskHandle } from "./client/task-handle.js";
import type { Jsonified } from "./json.js";
import { type Schema, validate } from "./schema.js";
import { type SubmitOptions, type TaskDefaults, TaskRecord, withDefaults } from "./task-record.js";

/** Runs one attempt of a task. What it returns is the task's result. */
export type Handler<Payload, Returned> = (
  context: Context,
  payload: Payload,
) => Returned | PromiseLike<Returned>;

/** A payload and its options. The payload may be left out if its type allows. */
export type PayloadArguments<Payload, Options = SubmitOptions> = undefined extends Payload
  ? [payload?: Payload, options?: Options]
  : [payload: Payload, options?: Options];

/** A task type with its handler, which a worker can run. */
export interface Runnable {
  readonly name: string;
  readonly defaults: TaskDefaults;
  /** Checks the payload against the schema, if there is one, and calls the handler. */
  run(context: Context, payload: unknown): unknown;
}

/**
 * A kind of task, as `task` declares it. `Payload` is what is submitted, `Parsed` what the schema
 * makes of that for the handler, and `Returned` what the handler returns.
 *
 * Its calls go through the default client. A `Client` has the same calls.
 */
export class TaskType<Payload = unknown, Returned = unknown, Parsed = Payload> {
  protected readonly schema: Schema<unknown, Parsed> | undefined;

  constructor(
    readonly name: string,
    readonly defaults: TaskDefaults,
    schema: Schema<unknown, Parsed> | undefined,
  ) {
    this.schema = schema;
  }

  /** Submits a task, and resolves once the service has it. */
  submit(...given: PayloadArguments<Payload>): Promise<TaskHandle<Jsonified<Returned>>> {
    return defaultClient().submit<Payload, Returned>(this, ...given);
  }

  /** Submits a task for each payload, in as few requests as the limits allow. */
  submitMany(
    payloads: Iterable<Payload> | AsyncIterable<Payload>,
    options?: Omit<SubmitOptions, "id">,
  ): Promise<TaskHandle<Jsonified<Returned>>[]> {
    const record = (payload: Payload) => this.record(payload, options);
    return defaultClient().submitMany(
      (async function* () {
        for await (const payload of payloads) yield record(payload);
      })(),
    );
  }

  /** Describes a task without submitting it, for `client.submitMany` or `context.children`. */
  with(...[payload, options]: PayloadArguments<Payload>): TaskRecord<Jsonified<Returned>> {
    return this.record(payload, options);
  }

  /** Creates or replaces a recurring schedule. Saving the same again changes nothing. */
  async schedule(
    id: string,
    when: ScheduleOptions,
    ...[payload, options]: PayloadArguments<Payload, TaskDefaults>
  ): Promise<ScheduleStatus> {
    return defaultClient().schedules.put(id, when, this.record(payload, options));
  }

  /** A handle on a task of this type that was submitted elsewhere. It makes no call. */
  task(task: string | TaskRef): TaskHandle<Jsonified<Returned>> {
    const given = typeof task === "string" ? { id: task } : task;
    return defaultClient().task({
      id: given.id,
      tenant: given.tenant ?? this.defaults.tenant,
      orderingKey: given.orderingKey === undefined ? this.defaults.orderingKey : given.orderingKey,
    });
  }

  /** The same type with this handler, in place of any that it has. */
  implement(handler: Handler<Parsed, Returned>): RunnableType<Payload, Returned, Parsed> {
    return new RunnableType(this.name, this.defaults, this.schema, handler);
  }

  /** States the result's type, for a declaration that has a schema and no handler. */
  returning<Result>(): TaskType<Payload, Result, Parsed> {
    return new TaskType(this.name, this.defaults, this.schema);
  }

  /** `with`, for callers that cannot know whether the payload is optional. @internal */
  record(payload: unknown, options?: SubmitOptions): TaskRecord<Jsonified<Returned>> {
    return new TaskRecord(this.name, payload, withDefaults(this.defaults, options), this.schema);
  }
}

/**
 * A task type as those see it who only make tasks of it, whatever its schema does. It names both
 * classes, since `Returned` would otherwise be inferred from the results that have passed JSON.
 */
export type Submittable<Payload, Returned> =
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- no other type matches every schema
  TaskType<Payload, Returned, any> | RunnableType<Payload, Returned, any>;

export class RunnableType<Payload, Returned, Parsed = Payload>
  extends TaskType<Payload, Returned, Parsed>
  implements Runnable
{
  readonly #handler: Handler<Parsed, Returned>;

  constructor(
    name: string,
    defaults: TaskDefaults,
    schema: Schema<unknown, Parsed> | undefined,
    handler: Handler<Parsed, Returned>,
  ) {
    super(name, defaults, schema);
    this.#handler = handler;
  }

  run(context: Context, payload: unknown): Returned | PromiseLike<Returned> {
    if (!this.schema) return this.#handler(context, payload as Parsed);
    return validate(this.schema, payload, this.name).then((parsed) =>
      this.#handler(context, parsed),
    );
  }
}

/** Declares a task type with its handler. */
export function task<Payload, Returned>(
  name: string,
  handler: Handler<Payload, Returned>,
): RunnableType<Payload, Returned>;
/** Declares a task type whose payloads a schema checks, when submitted and before each attempt. */
export function task<Payload, Parsed, Returned>(
  name: string,
  options: TaskDefaults & { schema: Schema<Payload, Parsed> },
  handler: Handler<Parsed, Returned>,
): RunnableType<Payload, Returned, Parsed>;
/** Declares a task type with its handler, and with defaults for each submit. */
export function task<Payload, Returned>(
  name: string,
  options: TaskDefaults & { schema?: undefined },
  handler: Handler<Payload, Returned>,
): RunnableType<Payload, Returned>;
/** Declares a task type that runs elsewhere, with a schema. */
export function task<Payload, Parsed>(
  name: string,
  options: TaskDefaults & { schema: Schema<Payload, Parsed> },
): TaskType<Payload, unknown, Parsed>;
/** Declares a task type that runs elsewhere, as in `task<Order, Receipt>("charge")`. */
export function task<Payload = unknown, Returned = unknown>(
  name: string,
  options?: TaskDefaults,
): TaskType<Payload, Returned>;
export function task(
  name: string,
  second: (TaskDefaults & { schema?: Schema }) | Handler<unknown, unknown> = {},
  third?: Handler<unknown, unknown>,
): TaskType {
  if (!/^\P{Cc}{1,256}$/u.test(name)) {
    throw new RangeError("a task type's name has 1 to 256 characters, and no control character");
  }
  const { schema, ...defaults } = typeof second === "function" ? {} : second;
  const handler = typeof second === "function" ? second : third;
  const type = new TaskType(name, defaults, schema);
  return handler ? type.implement(handler) : type;
}

/** Finds a worker's handlers by their types' names. */
export function byName(types: readonly Runnable[]): Map<string, Runnable> {
  const found = new Map<string, Runnable>();
  for (const type of types) {
    if (typeof type.run !== "function") {
      throw new TypeError(`the type ${type.name} has no handler; give it one with implement()`);
    }
    if (found.has(type.name)) throw new RangeError(`the type ${type.name} has two handlers`);
    found.set(type.name, type);
  }
  return found;
}
