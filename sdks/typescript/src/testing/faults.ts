// What the service refuses in records and waits, so that a test which passes here passes there.
import { toJson } from "../json.js";
import type { StoredTask, WireRecord, WireWait } from "./stored-task.js";

const MOST_RECORD_BYTES = 1_000_000;
const MOST_DEPTH = 16;
const FIELDS = new Set(
  `op type id tenant pool orderingkey payload runat delay priority retry timeout expireafter
   revision traceparent after notify signal`.split(/\s+/),
);
const TEXT = /^\P{Cc}{1,256}$/u;
const NAME = /^(?!\.)[\w.:@-]{1,128}$/;
const TIME_WITH_OFFSET = /\d:\d\d[\d:.]*(z|[+-][\d:]+)$/i;

/** The mistakes in a record that its types do not rule out. */
export function faultOf(record: WireRecord): string | undefined {
  const { id, orderingKey, runAt, priority = 0 } = record;
  const unknown = Object.keys(record).find(
    (field) => !FIELDS.has(field.toLowerCase().replace(/[_-]/g, "")),
  );
  if (unknown !== undefined) return `unknown field "${unknown}"`;
  if ([id, orderingKey].some((text) => text && !TEXT.test(text))) {
    return "id and orderingKey have up to 256 characters, and no control character";
  }
  if ([record.tenant, record.pool].some((name) => name && !NAME.test(name))) {
    return "tenant and pool have up to 128 of A-Z a-z 0-9 . _ - : @, with no dot first";
  }
  if (runAt && record.delay) return "give runAt or delay, not both";
  if (runAt && (Number.isNaN(Date.parse(runAt)) || !TIME_WITH_OFFSET.test(runAt))) {
    return "runAt is not a time with an offset from UTC";
  }
  if (Math.abs(priority) > 9 || priority % 1) return "priority must be a whole number from -9 to 9";
  if ((record.retry?.maxAttempts ?? 1) < 1) return "retry.maxAttempts must be at least 1";
  const isItself = (ref: { id: string; orderingKey?: string | null }) =>
    ref.id === id && (ref.orderingKey ?? "") === (orderingKey ?? "");
  if (record.after?.some((ref) => isItself(typeof ref === "string" ? { id: ref } : ref))) {
    return "after names the task itself, which would wait for ever";
  }
  const tooLarge = Buffer.byteLength(toJson(record)) > MOST_RECORD_BYTES;
  return tooLarge ? "a record may take 1,000,000 bytes at most" : undefined;
}

/** Why a wait makes its task dead. */
export function faultOfWait(task: StoredTask, wait: WireWait): string | undefined {
  if (wait.step === "after") return "the step name after is kept for a task's dependencies";
  if (!wait.children && !wait.signals?.length && !wait.for && !wait.until) {
    return "it waits for nothing";
  }
  const ancestors: StoredTask[] = [];
  for (let one: StoredTask | undefined = task; one; one = one.parent) ancestors.push(one);
  for (const [index, child] of (wait.children ?? []).entries()) {
    const fault = faultOf(child) ?? faultOfChild(child, ancestors);
    if (fault) return `child ${index + 1}: ${fault}`;
  }
  return undefined;
}

function faultOfChild(child: WireRecord, ancestors: StoredTask[]): string | undefined {
  if (child.op) return "a child can only be scheduled";
  if (child.tenant && child.tenant !== ancestors[0]?.tenant) {
    return "a child has its parent's tenant";
  }
  if (ancestors.length > MOST_DEPTH) return "children may be 16 deep at most";
  const holder = ancestors.find((one) => one.orderingKey && one.orderingKey === child.orderingKey);
  return holder && `its ordering key is held by its ancestor ${holder.id}`;
}
