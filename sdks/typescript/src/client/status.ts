import type { Duration } from "../duration.js";

export type FinalState = "succeeded" | "dead" | "cancelled" | "expired";
export type TaskState = "scheduled" | "ready" | "running" | "retrying" | "suspended" | FinalState;

export function isFinal(state: TaskState): state is FinalState {
  return state === "succeeded" || state === "dead" || state === "cancelled" || state === "expired";
}

/** Names a task. A handle is one, and so is a task from a list. */
export interface TaskRef {
  id: string;
  /** By default the client's tenant. */
  tenant?: string;
  /** Needed for a signal, and if several tasks have the id. Null picks the one with no key. */
  orderingKey?: string | null;
}

/** A task as a list shows it. Times are RFC 3339 text, in UTC. */
export interface TaskSummary {
  id: string;
  tenant: string;
  orderingKey: string | null;
  /** Null, like `pool`, for a task that was cancelled before its record came. */
  type: string | null;
  pool: string | null;
  state: TaskState;
  attempts: number;
  runAt: string;
  priority: number;
  retry: { maxAttempts: number; backoff: string; maxBackoff: string };
  timeout: string | null;
  expireAfter: string | null;
  revision: number | null;
  traceparent: string | null;
  error: string | null;
  worker?: string;
  nextAttemptAt?: string;
  endedAt?: string;
}

/** All that the service keeps of a task. */
export interface TaskStatus<Result = unknown> extends TaskSummary {
  payload: unknown;
  result: Result | null;
  history: HistoryEntry[];
  steps?: Record<string, unknown>;
  progress?: unknown;
  signals?: Record<string, unknown>;
  after?: TaskRef[];
  parent?: TaskRef;
  /** Of its latest wait for children. */
  children?: { total: number; succeeded: number; failed: number };
  waiting?: { step: string; since: string; until?: string; signals?: string[] };
  /** True if the token may not read payloads and results. */
  redacted?: boolean;
}

export interface HistoryEntry {
  at: string;
  event: string;
  instance: string;
  actor: string;
  attempt?: number;
  worker?: string;
  detail?: string;
  by?: string;
}

/** Why a task is not running, such as `not-due` or `no-workers`. */
export interface Explanation {
  reason: string;
  message: string;
  blockedBy?: TaskSummary;
}

/** Selects tasks for a list or a bulk action. */
export interface TaskFilter {
  state?: TaskState | readonly TaskState[];
  /** By default the client's tenant if it was given one, and otherwise all tenants. */
  tenant?: string;
  pool?: string;
  type?: string | { name: string };
  orderingKey?: string;
  /** Tasks that fell due at least this long ago. */
  lateBy?: Duration;
  /** The signature of the last error. */
  signature?: string;
  /** These two test an open task's `runAt`, and a final one's end. */
  from?: Date | string;
  to?: Date | string;
  /** These two test `runAt` in every state. */
  dueFrom?: Date | string;
  dueTo?: Date | string;
}

export interface ScheduleStatus {
  id: string;
  tenant: string;
  cron: string | null;
  every: string | null;
  zone: string;
  overlap: "skip" | "queue" | "allow";
  missed: "latest" | "all" | "skip";
  jitter: string;
  startAt: string | null;
  endAt: string | null;
  paused: boolean;
  next: string | null;
  queued: number;
  task: { type: string; pool: string; payload?: unknown };
  /** A list leaves out these two, and the payload. */
  upcoming?: string[];
  runs?: { at: string; outcome: string; id: string | null; state: TaskState | null }[];
  /** What saving it did. */
  effect?: "created" | "updated" | "unchanged";
}
