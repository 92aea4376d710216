// Calls to the service. Paths are relative, so the console also works behind a proxy's prefix.

/** A failed call, with the service's own words for it. */
export class Problem extends Error {
  constructor(status, body) {
    super(body.detail ?? `The service answered ${status}.`);
    this.status = status;
    this.body = body;
  }
}

/** A query string of the values that are set. An empty ordering key means "none", so it stays. */
export function query(values) {
  const set = Object.entries(values).filter(([name, value]) => value || (value === "" && name === "orderingKey"));
  return set.length ? `?${new URLSearchParams(set)}` : "";
}

/** Keeps the digits of numbers that a double would change, such as a payload's long ids. */
function keepDigits(_, value, { source } = {}) {
  return typeof value === "number" && source && String(value) !== source ? JSON.rawJSON(source) : value;
}

/** The token lasts as long as the tab, and is never part of an address. */
export const signedIn = () => sessionStorage.getItem("token") !== null;
export const signIn = (token) => sessionStorage.setItem("token", token);
export const signOut = () => sessionStorage.removeItem("token");

export async function call(path, values = {}, method = "GET", body = undefined) {
  let response;
  try {
    response = await fetch(`v1/${path}${query(values)}`, {
      method,
      headers: signedIn() ? { Authorization: `Bearer ${sessionStorage.getItem("token")}` } : {},
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(15000),
    });
  } catch {
    throw new Problem(0, { detail: "This instance does not answer. The console keeps trying." });
  }
  const json = response.headers.get("Content-Type")?.includes("json");
  const reply = json ? JSON.parse(await response.text(), keepDigits) : {};
  if (!response.ok) throw new Problem(response.status, reply);
  return reply;
}

/** Acts on all tasks that match, and gives their number. */
export async function bulk(action, filter, dryRun) {
  let count = 0;
  let cursor = null;
  do {
    const reply = await call("bulk", {}, "POST", { action, filter, dryRun, cursor });
    count += reply.count;
    cursor = reply.cursor;
  } while (cursor);
  return count;
}
