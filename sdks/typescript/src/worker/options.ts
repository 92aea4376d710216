import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { Context } from "../attempt/context.js";
import type { AttemptEnd } from "../attempt/report.js";
import { type Duration, FOREVER_MS, toMs } from "../duration.js";
import { connectionOf, type ConnectionOptions } from "../http/connection.js";
import type { Logger } from "../logger.js";
import type { Runnable } from "../task-type.js";
import type { Tracing } from "../tracing.js";
import type { ThreadSettings } from "./messages.js";

export interface WorkerOptions extends ConnectionOptions {
  /** The types that it runs. Tasks of other types wait for other workers. */
  tasks: readonly Runnable[];
  /** The pool to serve. By default, the one that its types declare. */
  pool?: string;
  /** How many handlers run at once, by default 1. Short or mostly waiting ones want many. */
  slots?: number;
  /** The start of its name, by default the host's. The process id and a random part follow. */
  name?: string;
  /**
   * How long a drain lets handlers run before it aborts them and hands their tasks back. By
   * default there is no limit. Set it below the time that your platform allows after SIGTERM.
   */
  drainTimeout?: Duration;
  /**
   * Whether to abort handlers once the service has been silent for three quarters of the lease.
   * Then no task runs twice at once, if handlers stop in the last quarter; but an outage of the
   * service restarts work. The default is false.
   */
  stopWhenCutOff?: boolean;
  /** By default, messages go to standard error. */
  logger?: Logger;
  /** Gives each attempt a span, as with `openTelemetry(api)`. */
  tracing?: Tracing;
  /** Hears how each handler ended, before that is reported. It is for metrics and logs. */
  onAttemptEnd?: (context: Context, end: AttemptEnd & { tookMs: number }) => unknown;
}

/** Checks the options, so that a value which the service would refuse throws at once. */
export function settingsOf(options: WorkerOptions): ThreadSettings {
  const { tasks, slots = 1 } = options;
  if (tasks.length === 0) throw new RangeError("a worker needs a task type");
  if (!Number.isInteger(slots) || slots < 1) {
    throw new RangeError(`slots must be a whole number from 1 up, not ${slots}`);
  }
  const host = hostname().replace(/[^\w-].*/, "") || "worker";
  const start = requireName("name", options.name ?? host.slice(0, 64), 100);
  return {
    connection: connectionOf(options),
    // A restarted container has the same host and process id.
    name: `${start}-${process.pid}-${randomBytes(4).toString("hex")}`,
    pool: requireName("pool", options.pool ?? declaredPool(tasks), 128),
    slots,
    types: tasks.map((type) => type.name),
    stopWhenCutOff: options.stopWhenCutOff ?? false,
    drainTimeoutMs: toMs("drainTimeout", options.drainTimeout ?? FOREVER_MS),
  };
}

function declaredPool(tasks: readonly Runnable[]): string {
  const pools = [...new Set(tasks.map((type) => type.defaults.pool ?? "default"))];
  if (pools.length > 1) {
    throw new RangeError(
      `a worker serves one pool, and its types declare ${pools.join(" and ")}; name its pool`,
    );
  }
  return pools[0] ?? "default";
}

function requireName(what: string, name: string, longest: number): string {
  if (!/^(?!\.)[\w.:@-]+$/.test(name) || name.length > longest) {
    throw new RangeError(
      `${what} must be 1 to ${longest} ASCII letters, digits and ._-:@, with no dot first`,
    );
  }
  return name;
}
