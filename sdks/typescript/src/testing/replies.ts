import { Reply } from "../http/call.js";
import { toJson } from "../json.js";

export function json(body: unknown, status = 200): Reply {
  return new Reply(status, toJson(body));
}

export function problem(status: number, detail: string): Reply {
  return json({ detail }, status);
}

/** A made-up answer could let a wrong test pass. */
export function notModelled(what: string): never {
  throw new Error(`the test kit does not model ${what}; test it against a service`);
}
