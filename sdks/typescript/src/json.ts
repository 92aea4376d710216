import { randomUUID } from "node:crypto";
import { isInteger, isNumber, isSafeNumber, parse } from "lossless-json";

/** Counts the calls of `toJSON` below, by which `toJson` notices that it has met such a value. */
let verbatimValuesMet = 0;

/** JSON text that is sent as it is, in place of a value or any part of one. */
export class RawJson {
  constructor(readonly text: string) {
    // One broken value would spoil the whole request that carries it.
    JSON.parse(text);
  }

  toJSON(): unknown {
    verbatimValuesMet++;
    return JSON.parse(this.text);
  }
}

/** A decimal with more digits than a `number` holds. It is sent as a JSON number again. */
export class ExactNumber {
  constructor(readonly text: string) {
    if (!isNumber(text)) throw new RangeError(`"${text}" is not a JSON number`);
  }

  toString(): string {
    return this.text;
  }

  /** Other writers of JSON get a string, which at least keeps the digits. */
  toJSON(): string {
    verbatimValuesMet++;
    return this.text;
  }
}

// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- what a function may return
type Unwritten = undefined | void | symbol | ((...args: never[]) => unknown);

/** What a value is after it has passed through JSON. For example, a `Date` is then a string. */
export type Jsonified<T> = unknown extends T
  ? T
  : T extends string | number | boolean | null
    ? T
    : T extends bigint | ExactNumber
      ? T | number
      : T extends Unwritten
        ? null
        : T extends { toJSON(): infer Written }
          ? Jsonified<Written>
          : T extends ReadonlyMap<unknown, unknown> | ReadonlySet<unknown>
            ? Record<string, never>
            : T extends readonly unknown[]
              ? { -readonly [K in keyof T]: Jsonified<T[K]> }
              : { [K in keyof T as WrittenKey<K, T[K]>]: JsonifiedField<T[K]> };

type WrittenKey<K, V> = unknown extends V ? K : [V] extends [Unwritten] ? never : K;
type JsonifiedField<V> = unknown extends V ? V : V extends Unwritten ? undefined : Jsonified<V>;

/** A number of up to 15 digits and no exponent is safe. A match within a string only costs time. */
const MAYBE_UNSAFE_NUMBER = /(?:^|[:,[\s])-?\d(?:[\d.]{15}|[\d.]*[eE])/;

/** Reads JSON. A number that would be rounded becomes a `bigint` or an `ExactNumber`. */
export function fromJson(text: string): unknown {
  if (!MAYBE_UNSAFE_NUMBER.test(text)) return JSON.parse(text);
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

function parseNumber(text: string): number | bigint | ExactNumber {
  if (isSafeNumber(text)) return Number(text);
  if (isInteger(text)) return BigInt(text);
  const nearest = Number(text);
  const written = text.toLowerCase().replace(/\.?0*e\+?/, "e");
  return nearest.toExponential().replace("e+", "e") === written ? nearest : new ExactNumber(text);
}

/** Writes JSON as `JSON.stringify` does, and also `bigint`, `ExactNumber` and `RawJson`. */
export function toJson(value: unknown): string {
  const metBefore = verbatimValuesMet;
  try {
    const text = JSON.stringify(value) as string | undefined;
    if (verbatimValuesMet === metBefore) return text ?? "null";
  } catch {
    // The cause is a bigint, or else it is thrown again below.
  }
  return withVerbatimValues(value);
}

/** Node 20 cannot put text into JSON as it is, so marks are written and then replaced. */
function withVerbatimValues(value: unknown): string {
  const mark = randomUUID();
  const texts: string[] = [];
  const marked = JSON.stringify(value, function (this: Record<string, unknown>, key, written) {
    const given = this[key];
    if (given instanceof RawJson || given instanceof ExactNumber) texts.push(given.text);
    else if (typeof written === "bigint") texts.push(written.toString());
    else return written as unknown;
    return mark;
  });
  let next = 0;
  return marked.replaceAll(`"${mark}"`, () => texts[next++] ?? "null");
}
