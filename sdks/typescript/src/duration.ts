/** Milliseconds, or text such as `250ms`, `90s`, `1h30m`, `5 minutes` or `PT15M`. */
export type Duration = number | string;

/** A hundred years, the longest duration that is sent to the service. */
export const FOREVER_MS = 36_500 * 86_400_000;

const UNITS: readonly (readonly [RegExp, number])[] = [
  [/^(ms|millis|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1_000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
  [/^(w|weeks?)$/, 604_800_000],
];
const ISO_FORM = /^p(\d+[dw])?(?:t(.+))?$/;
const PART = /(\d+(?:\.\d+)?)\s*([a-z]+)\s*/g;

/** Reads a duration. `what` names it in the error if it is not one. */
export function toMs(what: string, duration: Duration): number {
  const ms = typeof duration === "number" ? duration : parse(duration);
  if (!(ms >= 0)) {
    throw new RangeError(
      `${what} must be milliseconds from 0 up, or text such as "90s" or "1h30m", not "${duration}"`,
    );
  }
  return Math.min(Math.ceil(ms), FOREVER_MS);
}

/** Writes a duration for the service. */
export function durationText(what: string, duration: Duration | undefined): string | undefined {
  return duration === undefined ? undefined : `${toMs(what, duration)}ms`;
}

/** Writes a time for the service, which checks one that is text already. */
export function timeText(what: string, time: Date | string | undefined): string | undefined {
  if (time instanceof Date && Number.isNaN(time.getTime())) {
    throw new RangeError(`${what} is an invalid date`);
  }
  return time instanceof Date ? time.toISOString() : time;
}

function parse(given: string): number {
  const text = given.trim().toLowerCase().replace(ISO_FORM, "$1$2");
  if (text === "0") return 0;
  let ms = 0;
  const rest = text.replace(PART, (_part, count: string, unit: string) => {
    ms += Number(count) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN);
    return "";
  });
  // The rounding keeps 1.1s from becoming 1100.0000000000002 ms, and then 1101.
  return text !== "" && rest === "" ? Math.round(ms * 1e3) / 1e3 : NaN;
}
