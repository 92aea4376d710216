import { randomUUID } from "node:crypto";
import { type Duration, durationText, timeText } from "./duration.js";
import { fromJson, toJson } from "./json.js";
import { type Schema, validate } from "./schema.js";

/** What a declaration may set for all tasks of its type, and each submit may override. */
export interface TaskDefaults {
  /** The group of workers that runs it. By default `default`, or for a child its parent's. */
  pool?: string;
  /** Whose task it is. By default the client's tenant, or for a child its parent's. */
  tenant?: string;
  /** From -9 to 9, by default 0. Higher starts first within its tenant and pool. */
  priority?: number;
  /** By default 10 attempts, with a pause that doubles from 1 s to 1 h. */
  retry?: { maxAttempts?: number; backoff?: Duration; maxBackoff?: Duration };
  /** The longest that one attempt may run, by default 1 h. */
  timeout?: Duration;
  /** No attempt starts later than this after the task fell due. By default there is no limit. */
  expireAfter?: Duration;
  /** Tasks of one tenant with the same key run one at a time, in order. */
  orderingKey?: string;
  /** Whether its end is published to the topic of outcomes. */
  notify?: boolean;
}

export interface SubmitOptions extends TaskDefaults {
  /** Submitting an id again changes nothing while its task is kept. By default it is random. */
  id?: string;
  /** The earliest start. Give this or `delay`; with neither, the task is due now. */
  runAt?: Date | string;
  delay?: Duration;
  /** Tasks that must succeed first. A bare id names one that has no ordering key. */
  after?: readonly (string | { id: string; orderingKey?: string | null })[];
  /** Whether this takes the place of the task that has its id, as for debouncing. */
  replace?: boolean;
  /** A replacement counts only if its revision is higher than the task's. */
  revision?: number;
  /** W3C trace context. By default that of the active span, or of the running handler's task. */
  traceparent?: string;
}

/** A task that is yet to be submitted or made a child. A task type's `with` gives one. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- see resultType
export class TaskRecord<Result = unknown> {
  /** Never set. It carries the result's type. */
  declare readonly resultType?: Result;
  readonly #payloadJson: string;
  readonly #schema: Schema | undefined;
  #randomId: string | undefined;

  constructor(
    readonly type: string,
    payload: unknown,
    readonly options: SubmitOptions,
    schema?: Schema,
  ) {
    this.#payloadJson = toJson(payload);
    this.#schema = schema;
  }

  /** The id that it is submitted under. It stays the same, so submitting it again is safe. */
  get id(): string {
    // The service would take an empty id for none, and make a new one for each resend.
    return this.options.id || (this.#randomId ??= randomUUID());
  }

  /**
   * Checks the payload as a worker will get it, and writes the record.
   *
   * @param fields what is not taken from the options
   * @internal
   */
  async write(fields: Record<string, string | undefined> = {}): Promise<string> {
    if (this.#schema) await validate(this.#schema, fromJson(this.#payloadJson), this.type);
    const { replace, retry, after, ...options } = this.options;
    // Options pass as they are unless named here, so that the service refuses a misspelt one.
    const head = JSON.stringify({
      type: this.type,
      ...options,
      op: replace ? "replace" : undefined,
      runAt: timeText("runAt", options.runAt),
      delay: durationText("delay", options.delay),
      timeout: durationText("timeout", options.timeout),
      expireAfter: durationText("expireAfter", options.expireAfter),
      retry: retry && {
        ...retry,
        backoff: durationText("retry.backoff", retry.backoff),
        maxBackoff: durationText("retry.maxBackoff", retry.maxBackoff),
      },
      after: after?.map((task) =>
        typeof task === "string" ? task : { id: task.id, orderingKey: task.orderingKey },
      ),
      ...fields,
    });
    return `${head.slice(0, -1)},"payload":${this.#payloadJson}}`;
  }
}

/** Lays a submit's options over its declaration's. One that is `undefined` overrides nothing. */
export function withDefaults(defaults: TaskDefaults, options: SubmitOptions = {}): SubmitOptions {
  const merged = { ...defaults, ...defined(options) };
  if (defaults.retry && options.retry) {
    merged.retry = { ...defaults.retry, ...defined(options.retry) };
  }
  return merged;
}

function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
