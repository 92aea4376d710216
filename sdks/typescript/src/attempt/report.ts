export type Outcome = "succeeded" | "failed" | "fatal" | "released" | "suspended";

/** How a handler ended its attempt. */
export interface AttemptEnd {
  outcome: Outcome;
  error?: string;
}

/** What a flow has to tell the service, each part as JSON text. */
export interface News {
  steps?: string;
  progress?: string;
  wait?: string;
}

/** What is sent about an attempt. It is plain data, so that it can pass to the polling thread. */
export interface Report extends News {
  token: string;
  outcome: Outcome | "running";
  /** As JSON text. */
  result?: string;
  error?: string;
  retryAfterMs?: number;
  hold?: "tenant" | "type";
  /** The size of a result or error before it was cut, so that a second cut still names it. */
  wholeBytes?: number;
}

/** An order to stop an attempt, and what is then reported for it. */
export interface Stop {
  outcome: "failed" | "released";
  error: string;
}

export const CANCELLED: Stop = { outcome: "failed", error: "stopped at the service's request" };

/** Work that got done counts. Any other end of a stopped attempt is put down to the stop. */
export function afterStop(report: Report, stop: Stop | undefined): Report {
  if (!stop || report.outcome === "succeeded" || report.outcome === "suspended") return report;
  return { token: report.token, ...stop, steps: report.steps, progress: report.progress };
}

/** Writes one entry of `POST /v1/results`. */
export function reportJson(report: Report): string {
  let json = `{"token":${JSON.stringify(report.token)},"outcome":"${report.outcome}"`;
  if (report.result !== undefined) json += `,"result":${report.result}`;
  if (report.error !== undefined) json += `,"error":${JSON.stringify(report.error)}`;
  if (report.retryAfterMs !== undefined) json += `,"retryAfter":"${report.retryAfterMs}ms"`;
  if (report.hold !== undefined) json += `,"hold":${JSON.stringify(report.hold)}`;
  if (report.steps !== undefined) json += `,"steps":${report.steps}`;
  if (report.progress !== undefined) json += `,"progress":${report.progress}`;
  if (report.wait !== undefined) json += `,"wait":${report.wait}`;
  return `${json}}`;
}
