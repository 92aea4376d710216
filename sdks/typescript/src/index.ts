/// <reference types="node" preserve="true" />
export type { ChildrenOptions, Context, Signal, SignalOptions, Steps } from "./attempt/context.js";
export type { Input, Inputs } from "./attempt/inputs.js";
export type { AttemptEnd, Outcome } from "./attempt/report.js";
export { Client, type ClientOptions } from "./client/client.js";
export { defaultClient, setDefaultClient } from "./client/default-client.js";
export type { ScheduleOptions, Schedules } from "./client/schedules.js";
export {
  type Explanation,
  type FinalState,
  type HistoryEntry,
  isFinal,
  type ScheduleStatus,
  type TaskFilter,
  type TaskRef,
  type TaskState,
  type TaskStatus,
  type TaskSummary,
} from "./client/status.js";
export type { TaskHandle, WaitOptions } from "./client/task-handle.js";
export type { Duration } from "./duration.js";
export {
  FatalError,
  HoldError,
  NoResultError,
  PayloadError,
  ReleaseError,
  RetryError,
  SchedulerError,
} from "./errors.js";
export type { ConnectionOptions } from "./http/connection.js";
export { ExactNumber, type Jsonified, RawJson } from "./json.js";
export type { Logger } from "./logger.js";
export type { Schema } from "./schema.js";
export type { SubmitOptions, TaskDefaults, TaskRecord } from "./task-record.js";
export {
  type Handler,
  type Runnable,
  type RunnableType,
  task,
  type TaskType,
} from "./task-type.js";
export { openTelemetry, type OpenTelemetryApi, type Tracing } from "./tracing.js";
export type { WorkerOptions } from "./worker/options.js";
export { Worker, type WorkerHealth } from "./worker/worker.js";
