import type { TaskStatus } from "./client/status.js";
import { type Duration, toMs } from "./duration.js";

/** Thrown by a handler when another attempt would not help. The task is dead at once. */
export class FatalError extends Error {
  override name = "FatalError";
}

/**
 * Thrown by a handler for a failure that it expects. It uses an attempt like any other error, but
 * is not logged, and `pause` takes the place of the task's backoff.
 */
export class RetryError extends Error {
  override name = "RetryError";
  readonly pauseMs: number | undefined;

  constructor(message: string, options: { pause?: Duration; cause?: unknown } = {}) {
    super(message, options);
    this.pauseMs = options.pause === undefined ? undefined : pauseMs(options.pause);
  }
}

/** Thrown by a handler to hand its task back. The task is due again, and no attempt is used. */
export class ReleaseError extends Error {
  override name = "ReleaseError";
}

/**
 * Thrown by a handler that was told to slow down. It hands the task back, and for the pause (an
 * hour at most) the pool starts no other task of the same tenant, or of the same type.
 */
export class HoldError extends ReleaseError {
  override name = "HoldError";
  readonly scope: "tenant" | "type";
  readonly pauseMs: number;

  constructor(
    message: string,
    options: { scope: "tenant" | "type"; pause: Duration; cause?: unknown },
  ) {
    super(message, options);
    this.scope = options.scope;
    this.pauseMs = pauseMs(options.pause);
  }
}

/** A payload does not match its schema. The message names each field that is wrong. */
export class PayloadError extends FatalError {
  override name = "PayloadError";
}

/** The service refused a call, or could not be reached. */
export class SchedulerError extends Error {
  override name = "SchedulerError";

  constructor(
    /** The HTTP status, or 0 if there was no answer. */
    readonly status: number,
    /** The cause, as the service names it. */
    readonly detail: string,
    options?: { cause?: unknown },
  ) {
    super(detail, options);
  }
}

/** A task has no result to give: it did not succeed, is still open, or its result was cut. */
export class NoResultError extends Error {
  override name = "NoResultError";

  constructor(
    message: string,
    readonly task: TaskStatus,
  ) {
    super(message);
  }
}

/** The message of anything that was thrown. */
export function messageOf(thrown: unknown): string {
  if (thrown instanceof AggregateError && thrown.message === "") {
    return thrown.errors.map(messageOf).join("; ");
  }
  return thrown instanceof Error ? thrown.message : String(thrown);
}

/** A pause is often a time less the present, which is negative once that time has passed. */
function pauseMs(pause: Duration): number {
  return toMs("pause", typeof pause === "number" ? Math.max(0, pause) : pause);
}
