import { inspect } from "node:util";
import { currentAttempt } from "../ambient.js";
import { FatalError, HoldError, messageOf, ReleaseError, RetryError } from "../errors.js";
import { toJson } from "../json.js";
import type { Runnable } from "../task-type.js";
import type { Tracing } from "../tracing.js";
import type { Attempt } from "./attempt.js";
import { cut, isTooLong, MOST_TEXT_BYTES, textBytes } from "./cutting.js";
import type { AttemptEnd, Report } from "./report.js";

export type FinalReport = Report & AttemptEnd;

const MOST_CAUSES = 8;

/** Runs a handler. Whatever it throws becomes a report, so that its slot is always freed. */
export function runAttempt(type: Runnable, attempt: Attempt): Promise<FinalReport> {
  const { tracing } = attempt.host;
  return tracing ? runTraced(type, attempt, tracing) : run(type, attempt);
}

async function runTraced(type: Runnable, attempt: Attempt, tracing: Tracing): Promise<FinalReport> {
  let running: Promise<FinalReport> | undefined;
  const runOnce = () => (running ??= run(type, attempt));
  try {
    await tracing.around(attempt, runOnce);
  } catch (error) {
    attempt.host.logger.warn(`Tracing ${attempt.toString()} failed: ${inspect(error)}`);
  }
  return runOnce();
}

async function run(type: Runnable, attempt: Attempt): Promise<FinalReport> {
  const handler = () => type.run(attempt, attempt.assignment.payload);
  let report: FinalReport;
  try {
    report = success(attempt, await attempt.enter(() => currentAttempt.run(attempt, handler)));
  } catch (thrown) {
    report = failure(attempt, thrown);
  }
  if (attempt.flow) {
    const { wait, ...news } = await attempt.flow.close();
    // A failure in a branch beside a wait counts, since it would otherwise go unseen.
    report =
      wait !== undefined && report.outcome === "succeeded"
        ? { token: report.token, outcome: "suspended", wait, ...news }
        : { ...report, ...news };
  }
  const cleaning = attempt.end();
  if (cleaning) await cleaning;
  if (!isTooLong(report)) return report;
  attempt.host.logger.warn(
    `The result or error of ${attempt.toString()} is cut from ${textBytes(report)} bytes to 64 KiB`,
  );
  return cut(report, MOST_TEXT_BYTES) as FinalReport;
}

function success(attempt: Attempt, value: unknown): FinalReport {
  const { token } = attempt.assignment;
  if (value === undefined) return { token, outcome: "succeeded" };
  try {
    return { token, outcome: "succeeded", result: toJson(value) };
  } catch (error) {
    // The attempt still succeeds, because a failure would have the work done again.
    attempt.host.logger.warn(
      `The result of ${attempt.toString()} is left out: ${messageOf(error)}`,
    );
    const result = '"[left out: the result cannot be written as JSON]"';
    return { token, outcome: "succeeded", result };
  }
}

function failure(attempt: Attempt, thrown: unknown): FinalReport {
  try {
    return reportOf(attempt, thrown);
  } catch {
    const error = "the handler threw a value that cannot be read";
    return { token: attempt.assignment.token, outcome: "failed", error };
  }
}

function reportOf(attempt: Attempt, thrown: unknown): FinalReport {
  const { token } = attempt.assignment;
  const chosen = (error: Error) => ({ token, error: error.message + causesOf(error) });
  if (thrown instanceof FatalError) return { ...chosen(thrown), outcome: "fatal" };
  if (thrown instanceof HoldError) {
    const { scope: hold, pauseMs: retryAfterMs } = thrown;
    return { ...chosen(thrown), outcome: "released", hold, retryAfterMs };
  }
  if (thrown instanceof ReleaseError) return { ...chosen(thrown), outcome: "released" };
  if (thrown instanceof RetryError) {
    return { ...chosen(thrown), outcome: "failed", retryAfterMs: thrown.pauseMs };
  }
  if (!attempt.stopReason) {
    attempt.host.logger.warn(`The handler failed in ${attempt.toString()}: ${inspect(thrown)}`);
  }
  return { token, outcome: "failed", error: headline(thrown) + causesOf(thrown) };
}

function headline(thrown: unknown): string {
  if (thrown instanceof Error) return `${thrown.name}: ${messageOf(thrown)}`;
  return typeof thrown === "string" ? thrown : inspect(thrown);
}

function causesOf(thrown: unknown): string {
  let text = "";
  for (let depth = 0; depth < MOST_CAUSES; depth++) {
    if (!(thrown instanceof Error) || thrown.cause === undefined) break;
    thrown = thrown.cause;
    text += `\nCaused by: ${headline(thrown)}`;
  }
  return text;
}
