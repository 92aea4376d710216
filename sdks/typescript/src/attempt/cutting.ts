import type { Report } from "./report.js";

/** The most that the service keeps of a result or an error. */
export const MOST_TEXT_BYTES = 64 * 1024;

const NOTE = /… \[cut: truncated from [^\]]*\]$|^\[left out: .* cannot be written as JSON\]$/;

/** Whether a result is a note that stands in for what the handler returned. */
export function isCutResult(result: unknown): boolean {
  return typeof result === "string" && NOTE.test(result.slice(-200));
}

export function textBytes(report: Report): number {
  return Buffer.byteLength(report.result ?? report.error ?? "");
}

export function isTooLong(report: Report): boolean {
  const { length } = report.result ?? report.error ?? "";
  return length > MOST_TEXT_BYTES / 3 && textBytes(report) > MOST_TEXT_BYTES;
}

/**
 * The same outcome, with its result or error cut to take so many bytes of a request, and ending
 * with a note. The start of a JSON value is not JSON, so a result that is cut becomes a string.
 */
export function cut(report: Report, mostBytes: number, reason = ""): Report {
  const { result, error = "" } = report;
  const text = result?.startsWith('"') ? (JSON.parse(result) as string) : (result ?? error);
  const wholeBytes = report.wholeBytes ?? Buffer.byteLength(text);
  const note = `… [cut: truncated from ${wholeBytes} bytes${reason}]`;
  let room = mostBytes - bytesAsJson(note);
  let end = 0;
  for (const character of text) {
    room -= bytesAsJson(character) - '""'.length;
    if (room < 0) break;
    end += character.length;
  }
  const kept = text.slice(0, end) + note;
  return result === undefined
    ? { ...report, wholeBytes, error: kept }
    : { ...report, wholeBytes, result: JSON.stringify(kept) };
}

function bytesAsJson(text: string): number {
  return Buffer.byteLength(JSON.stringify(text));
}
