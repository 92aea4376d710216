// Calls to the service. Paths are relative, so the console also works behind a proxy's prefix.
// Ids go in the query, as in "tasks/-?id=..", since a browser drops "." and ".." from a path.
import { query } from "./address.js";

const READ_TIMEOUT_MS = 15_000;
const WRITE_TIMEOUT_MS = 60_000;
/** The header Date has whole seconds, so a smaller difference between the clocks cannot be seen. */
const LEAST_SKEW_MS = 2_000;

/** A failed call, with the service's own words for it. The status is 0 if there was no answer. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   * @param {Api["Identity"][]} [candidates] the tasks that an ambiguous id matches
   */
  constructor(status, detail, candidates) {
    super(detail);
    this.status = status;
    this.candidates = candidates;
  }
}

/**
 * Anything that was thrown. A fault of the console's own counts as an internal error.
 * @param {unknown} error
 */
export const asProblem = (error) =>
  error instanceof Problem ? error : new Problem(500, String(error));

/**
 * For `catch`: gives null where the service has no such thing.
 * @param {unknown} error
 */
export function nullIfMissing(error) {
  if (asProblem(error).status === 404) return null;
  throw error;
}

/** The token lasts as long as the tab, and is never part of an address. */
export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (/** @type {string} */ secret) => sessionStorage.setItem("token", secret),
  forget: () => sessionStorage.removeItem("token"),
};

let skewMs = 0;

/** The time by the service's clock. */
export const now = () => Date.now() + skewMs;

/**
 * Gives the reply's JSON as text, in which a payload still has its digits and its order of keys.
 * @param {string} method
 * @param {string} path
 * @param {Query} [values]
 * @param {string | Blob} [body]
 */
export async function callForText(method, path, values = {}, body = undefined) {
  let response;
  let text;
  try {
    response = await fetch(`v1/${path}${query(values)}`, {
      method,
      headers: token.get() === null ? {} : { Authorization: `Bearer ${token.get()}` },
      body,
      signal: AbortSignal.timeout(method === "GET" ? READ_TIMEOUT_MS : WRITE_TIMEOUT_MS),
    });
    text = await response.text();
  } catch {
    throw new Problem(0, "The service does not answer.");
  }
  const differenceMs = Date.parse(response.headers.get("Date") ?? "") - Date.now();
  skewMs = Math.abs(differenceMs) > LEAST_SKEW_MS ? differenceMs : 0;
  if (response.ok) return text;
  if ([414, 431].includes(response.status)) {
    throw new Problem(
      response.status,
      "The filter is too long. Of a long error, paste the first lines.",
    );
  }
  // A proxy answers in its own way.
  const problem = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : {};
  throw new Problem(
    response.status,
    problem.detail ?? `The service answered ${response.status}.`,
    problem.candidates,
  );
}

/** @type {(path: string, values?: Query) => Promise<any>} */
export const get = async (path, values) => JSON.parse(await callForText("GET", path, values));

/**
 * Makes a change. A body that is text or a file is sent as it is.
 * @param {"POST" | "PUT" | "PATCH" | "DELETE"} method
 * @param {string} path
 * @param {Query} [values]
 * @param {object | string} [body]
 * @returns {Promise<any>}
 */
export async function send(method, path, values, body) {
  const ready = typeof body === "string" || body instanceof Blob ? body : JSON.stringify(body);
  return JSON.parse(await callForText(method, path, values, ready));
}

/**
 * Repeats a change to many things with each reply's cursor, until so many are done.
 * @param {string} path
 * @param {object} body
 * @param {number} most with Infinity, it is a dry run that counts them all
 * @param {AbortSignal} signal
 */
export async function sendUpTo(path, body, most, signal) {
  const replies = [];
  let [cursor, count] = [null, 0];
  do {
    const extent = most === Infinity ? { dryRun: true } : { limit: most - count };
    const reply = await send("POST", path, {}, { ...body, ...extent, cursor });
    replies.push(reply);
    [cursor, count] = [reply.cursor, count + reply.count];
  } while (cursor && count < most && !signal.aborted);
  return { count, replies };
}
