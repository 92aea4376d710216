/** How deep a task's fields are in a poll's reply: in an object, in `tasks`, in an object. */
const TASK_DEPTH = 3;

/** Finds the text of each task's payload, by its token, in a reply that is known to be JSON. */
export function rawPayloads(reply: string): Map<string, string> {
  const payloads = new Map<string, string>();
  for (const fields of rawObjects(reply, TASK_DEPTH)) {
    const token = fields.get("token");
    if (token) payloads.set(JSON.parse(token) as string, fields.get("payload") ?? "null");
  }
  return payloads;
}

/** Gives the text of each field, for each object or array that lies so deep in valid JSON. */
export function* rawObjects(json: string, wantedDepth: number): Generator<Map<string, string>> {
  let fields = new Map<string, string>();
  let depth = 0;
  let lastString = "";
  let field = "";
  let valueStart = 0;
  for (let at = 0; at < json.length; at++) {
    const character = json[at];
    if (character === '"') {
      const start = at;
      for (at++; json[at] !== '"'; at++) if (json[at] === "\\") at++;
      if (depth === wantedDepth) lastString = json.slice(start + 1, at);
    } else if (depth === wantedDepth && character === ":") {
      field = lastString;
      valueStart = at + 1;
    } else if (depth === wantedDepth && (character === "," || character === "}")) {
      fields.set(field, json.slice(valueStart, at).trim());
    }
    if (character === "{" || character === "[") depth++;
    if ((character === "}" || character === "]") && depth-- === wantedDepth) {
      yield fields;
      fields = new Map();
      field = "";
    }
  }
}
