import type { Attempt } from "../attempt/attempt.js";
import type { Input } from "../attempt/inputs.js";
import { isFinal, type TaskState, type TaskStatus } from "../client/status.js";
import { toMs } from "../duration.js";
import { rawObjects } from "../worker/raw-payloads.js";

/** A record as the SDK writes it. */
export interface WireRecord {
  op?: "replace" | "signal";
  type: string;
  id?: string;
  tenant?: string;
  pool?: string;
  orderingKey?: string | null;
  payload?: unknown;
  runAt?: string;
  delay?: string;
  priority?: number;
  retry?: { maxAttempts?: number; backoff?: string; maxBackoff?: string };
  timeout?: string;
  expireAfter?: string;
  revision?: number;
  traceparent?: string;
  after?: (string | { id: string; orderingKey?: string | null })[];
  signal?: string;
  /** Not a field of the protocol. The kit notes here the time that a schedule's run stands for. */
  scheduledFor?: string;
  /** Nor is this. It is the payload's text as it was sent. */
  payloadJson?: string;
}

export interface WireWait {
  step: string;
  children?: WireRecord[];
  signals?: string[];
  for?: string;
  until?: string;
}

/** Gives records the text of their payloads, from the JSON in which they lie so deep. */
export function notePayloadTexts(records: WireRecord[], json: string, depth: number): void {
  const objects = [...rawObjects(json, depth)];
  records.forEach((record, index) => (record.payloadJson = objects[index]?.get("payload")));
}

export interface Wait {
  step: string;
  sinceMs: number;
  untilMs: number | undefined;
  signals: string[] | undefined;
}

export function identityOf(tenant: string, orderingKey: string | null | undefined, id: string) {
  return JSON.stringify([tenant, orderingKey ?? "", id]);
}

/** One task in the test kit's memory. */
export class StoredTask {
  readonly id: string;
  readonly tenant: string;
  readonly pool: string;
  readonly orderingKey: string | null;
  readonly identity: string;
  readonly runAtMs: number;

  /** A task that is `scheduled` shows as `ready` once it is due. */
  state: Exclude<TaskState, "ready"> = "scheduled";
  dueMs: number;
  expiresMs = Infinity;
  attempts = 0;
  /** Whether it has started, and so holds its ordering key until it is final. */
  started = false;
  result: unknown = null;
  error: string | null = null;
  progress: unknown;
  endedMs: number | undefined;
  steps = new Map<string, unknown>();
  /** The identities of its dependencies, and of each wait's children. */
  inputs = new Map<string, string[]>();
  wait: Wait | undefined;
  attempt: Attempt | undefined;
  cancelAsked = false;
  /** Takes its place when its running attempt ends. */
  replacement: WireRecord | undefined;

  constructor(
    readonly record: WireRecord & { id: string },
    nowMs: number,
    readonly parent?: StoredTask,
  ) {
    this.id = record.id;
    this.tenant = record.tenant ?? "default";
    this.pool = record.pool ?? "default";
    this.orderingKey = record.orderingKey || null;
    this.identity = identityOf(this.tenant, this.orderingKey, this.id);
    this.runAtMs = record.runAt
      ? Date.parse(record.runAt)
      : nowMs + toMs("delay", record.delay ?? 0);
    this.dueMs = this.runAtMs;
    this.begin();
  }

  get final(): boolean {
    return isFinal(this.state);
  }

  /** Whether only time, its ordering key or a hold keeps it from starting. */
  get queued(): boolean {
    return this.state === "scheduled" || this.state === "retrying";
  }

  /** Puts it at the start of its life: queued, or waiting for its dependencies. */
  begin(): void {
    const { after = [], expireAfter } = this.record;
    this.state = after.length > 0 ? "suspended" : "scheduled";
    this.attempts = 0;
    this.started = this.cancelAsked = false;
    this.error = null;
    this.endedMs = undefined;
    if (expireAfter) this.expiresMs = this.dueMs + toMs("expireAfter", expireAfter);
    if (after.length === 0) return;
    const refs = after.map((ref) => (typeof ref === "string" ? { id: ref } : ref));
    this.inputs.set(
      "after",
      refs.map((ref) => identityOf(this.tenant, ref.orderingKey, ref.id)),
    );
  }

  get retry(): TaskStatus["retry"] {
    const { maxAttempts = 10, backoff = "1s", maxBackoff } = this.record.retry ?? {};
    const longerThanAnHour = toMs("backoff", backoff) > 3_600_000;
    return { maxAttempts, backoff, maxBackoff: maxBackoff ?? (longerThanAnHour ? backoff : "1h") };
  }

  /** The pause after its latest attempt. It has no jitter, so that a test can name the time. */
  get backoffMs(): number {
    const { backoff, maxBackoff } = this.retry;
    const doubled = toMs("backoff", backoff) * 2 ** Math.min(this.attempts - 1, 60);
    return Math.min(doubled, toMs("maxBackoff", maxBackoff));
  }

  stateAt(nowMs: number): TaskState {
    return this.queued && this.dueMs <= nowMs ? "ready" : this.state;
  }

  inputAt(nowMs: number): Input {
    const { id, orderingKey, result, error } = this;
    return { id, orderingKey, state: this.stateAt(nowMs), result, error };
  }

  statusAt(nowMs: number): TaskStatus {
    const { record, wait, parent } = this;
    return {
      ...this.inputAt(nowMs),
      state: this.stateAt(nowMs),
      result: this.result,
      tenant: this.tenant,
      type: record.type,
      pool: this.pool,
      payload: record.payload ?? null,
      attempts: this.attempts,
      runAt: iso(this.runAtMs),
      priority: record.priority ?? 0,
      retry: this.retry,
      timeout: record.timeout ?? "1h",
      expireAfter: record.expireAfter ?? null,
      revision: record.revision ?? null,
      traceparent: record.traceparent ?? null,
      nextAttemptAt: this.state === "retrying" ? iso(this.dueMs) : undefined,
      endedAt: this.endedMs === undefined ? undefined : iso(this.endedMs),
      steps: this.steps.size > 0 ? Object.fromEntries(this.steps) : undefined,
      progress: this.progress,
      parent: parent && { id: parent.id, orderingKey: parent.orderingKey },
      waiting: wait && {
        step: wait.step,
        since: iso(wait.sinceMs),
        until: wait.untilMs === undefined ? undefined : iso(wait.untilMs),
        signals: wait.signals,
      },
      history: [],
    };
  }
}

export function iso(ms: number): string {
  return new Date(ms).toISOString();
}
