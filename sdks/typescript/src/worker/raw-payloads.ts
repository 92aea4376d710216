/** How deep a task's fields are in a poll's reply: in an object, in `tasks`, in an object. */
const TASK_DEPTH = 3;

/** Finds the text of each task's payload, by its token, in a reply that is known to be JSON. */
export function rawPayloads(reply: string): Map<string, string> {
  const payloads = new Map<string, string>();
  let fields = new Map<string, string>();
  let depth = 0;
  let lastString = "";
  let field = "";
  let valueStart = 0;
  for (let at = 0; at < reply.length; at++) {
    const character = reply[at];
    if (character === '"') {
      const start = at;
      for (at++; reply[at] !== '"'; at++) if (reply[at] === "\\") at++;
      if (depth === TASK_DEPTH) lastString = reply.slice(start + 1, at);
    } else if (depth === TASK_DEPTH && character === ":") {
      field = lastString;
      valueStart = at + 1;
    } else if (depth === TASK_DEPTH && (character === "," || character === "}")) {
      fields.set(field, reply.slice(valueStart, at).trim());
    }
    if (character === "{" || character === "[") depth++;
    if ((character === "}" || character === "]") && depth-- === TASK_DEPTH) {
      const token = fields.get("token");
      if (token) payloads.set(JSON.parse(token) as string, fields.get("payload") ?? "null");
      fields = new Map();
      field = "";
    }
  }
  return payloads;
}
