import type { Cause } from "../attempt/flow.js";
import type { Input } from "../attempt/inputs.js";
import { CANCELLED, type News, type Report } from "../attempt/report.js";
import type { FinalState } from "../client/status.js";
import { toMs } from "../duration.js";
import { fromJson } from "../json.js";
import { faultOfWait } from "./faults.js";
import {
  identityOf,
  notePayloadTexts,
  StoredTask,
  type WireRecord,
  type WireWait,
} from "./stored-task.js";

const LONGEST_HOLD_MS = 3_600_000;

/** The service's rules for tasks, on a clock that moves only when it is told to. */
export class TaskStore {
  /** Every task that was submitted or made as a child, in order, with duplicates left out. */
  readonly made: StoredTask[] = [];
  readonly #tasks = new Map<string, StoredTask>();
  readonly #open = new Set<StoredTask>();
  /** By the task's identity, which may be yet to come, and then by name. */
  readonly #signals = new Map<string, Map<string, unknown>>();
  readonly #heldUntilMs = new Map<string, number>();

  constructor(public nowMs: number) {}

  get tasks(): StoredTask[] {
    return [...this.#tasks.values()];
  }

  accept(record: WireRecord & { id: string }, parent?: StoredTask): StoredTask {
    const task = new StoredTask(record, this.nowMs, parent);
    const old = this.#tasks.get(task.identity);
    if (old) {
      const outdated = (record.revision ?? Infinity) <= (old.record.revision ?? -1);
      if (record.op !== "replace" || outdated) return old;
      if (old.state === "running") {
        old.replacement = record;
        return old;
      }
      if (!old.final) this.#end(old, "cancelled");
      this.#signals.delete(task.identity);
    }
    this.#tasks.set(task.identity, task);
    this.#open.add(task);
    this.made.push(task);
    return task;
  }

  signal({ tenant = "default", orderingKey, id = "", signal = "", payload }: WireRecord): void {
    const identity = identityOf(tenant, orderingKey, id);
    const signals = this.#signals.get(identity) ?? new Map<string, unknown>();
    if (!signals.has(signal)) signals.set(signal, payload ?? null);
    this.#signals.set(identity, signals);
  }

  /** Gives false if the task has ended otherwise. */
  cancel(task: StoredTask): boolean {
    if (task.state === "running") {
      task.cancelAsked = true;
      task.attempt?.stop(CANCELLED.error);
    } else if (!task.final) {
      this.#end(task, "cancelled");
    }
    return !task.final || task.state === "cancelled";
  }

  /** Gives false if the task is running, suspended or has succeeded. */
  retry(task: StoredTask, fresh = false): boolean {
    if (!task.queued && (!task.final || task.state === "succeeded")) return false;
    task.dueMs = this.nowMs;
    if (task.queued) return true;
    const latest = [...task.inputs.keys()].at(-1) ?? "";
    if (fresh) {
      task.steps.clear();
      task.inputs.clear();
      this.#signals.delete(task.identity);
    } else if (this.#inputTasks(task, latest).some((input) => input?.state !== "succeeded")) {
      task.steps.delete(latest);
    }
    task.begin();
    this.#open.add(task);
    return true;
  }

  inputs(task: StoredTask, step: string): Input[] {
    return this.#inputTasks(task, step).flatMap((input) => input?.inputAt(this.nowMs) ?? []);
  }

  /** Ends the waits whose cause has come, and gives the tasks that may start now. */
  startable(): StoredTask[] {
    // One end may be the cause of another, in a task that was looked at before it.
    for (let open = -1; open !== this.#open.size;) {
      open = this.#open.size;
      for (const task of this.#open) this.#review(task);
    }
    return this.#firstInLine()
      .filter((task) => task.queued && this.#startMs(task) <= this.nowMs)
      .sort((a, b) => (b.record.priority ?? 0) - (a.record.priority ?? 0));
  }

  /** The next time at which something may happen by itself, or Infinity. */
  nextEventMs(): number {
    let next = Infinity;
    for (const task of this.#open) {
      const times = [task.expiresMs + 1, task.queued ? this.#startMs(task) : task.wait?.untilMs];
      for (const ms of times) if (ms !== undefined && ms > this.nowMs) next = Math.min(next, ms);
    }
    return next;
  }

  note(task: StoredTask, { steps = "{}", progress }: News): void {
    for (const [name, value] of Object.entries(fromJson(steps) as object)) {
      if (!task.steps.has(name)) task.steps.set(name, value);
    }
    if (progress !== undefined) task.progress = fromJson(progress);
  }

  /** Takes the report that ends a task's attempt. */
  finish(task: StoredTask, report: Report): void {
    this.note(task, report);
    task.attempt = undefined;
    task.error = report.error ?? null;
    if (report.outcome === "succeeded") {
      task.result = fromJson(report.result ?? "null");
      this.#end(task, "succeeded");
    } else if (task.cancelAsked) {
      this.#end(task, "cancelled");
    } else if (report.wait !== undefined) {
      this.#suspend(task, report.wait);
    } else if (report.outcome === "released") {
      this.#release(task, report);
    } else if (report.outcome === "fatal" || task.attempts >= task.retry.maxAttempts) {
      this.#end(task, "dead");
    } else {
      task.state = "retrying";
      task.dueMs = this.nowMs + (report.retryAfterMs ?? task.backoffMs);
    }
    if (task.replacement) this.accept({ ...task.replacement, id: task.id });
  }

  #release(task: StoredTask, { hold, retryAfterMs = 0 }: Report): void {
    task.attempts--;
    task.error = null;
    task.state = retryAfterMs > 0 ? "retrying" : "scheduled";
    task.dueMs = this.nowMs + retryAfterMs;
    const untilMs = this.nowMs + Math.min(retryAfterMs, LONGEST_HOLD_MS);
    if (hold) this.#heldUntilMs.set(holdOf(task, hold), untilMs);
  }

  #suspend(task: StoredTask, json: string): void {
    const wait = fromJson(json) as WireWait;
    const fault = faultOfWait(task, wait);
    if (fault) {
      task.error = `invalid result: wait: ${fault}`;
      this.#end(task, "dead");
      return;
    }
    const { step, signals, children } = wait;
    const forMs = wait.for === undefined ? undefined : this.nowMs + toMs("for", wait.for);
    const untilMs = wait.until === undefined ? forMs : Date.parse(wait.until);
    task.state = "suspended";
    task.expiresMs = Infinity;
    task.wait = { step, signals, sinceMs: this.nowMs, untilMs };
    if (!children) return;
    const again = task.inputs.has(step);
    if (again) {
      // The task was retried, so only the children that did not succeed run again.
      for (const child of this.#inputTasks(task, step)) if (child?.final) this.retry(child);
      return;
    }
    notePayloadTexts(children, json, 3);
    const { pool, tenant } = task;
    const { priority, traceparent } = task.record;
    const identities = children.map((child) => {
      const id = child.id ?? `${task.id}/${step}/${this.made.length}`;
      return this.accept({ pool, priority, traceparent, ...child, tenant, id }, task).identity;
    });
    task.inputs.set(step, identities);
  }

  #review(task: StoredTask): void {
    if (task.state !== "running" && task.expiresMs < this.nowMs) {
      this.#end(task, "expired");
    } else if (task.wait) {
      const cause = this.#causeOfEnd(task, task.wait.step);
      if (!cause) return;
      task.steps.set(task.wait.step, cause);
      task.wait = undefined;
      task.state = "scheduled";
      task.dueMs = this.nowMs;
      task.attempts = 0;
      if (cause.by === "time") this.#cancelChildren(task);
    } else if (task.state === "suspended") {
      const dependencies = this.#inputTasks(task, "after");
      const failed = dependencies.find((other) => other?.final && other.state !== "succeeded");
      if (failed) {
        task.error = `its dependency ${failed.id} is ${failed.state}`;
        this.#end(task, "cancelled");
      } else if (dependencies.every((other) => other?.final)) {
        task.state = "scheduled";
      }
    }
  }

  #causeOfEnd(task: StoredTask, step: string): (Cause & { succeeded?: number }) | undefined {
    for (const [signal, payload] of this.#signals.get(task.identity) ?? []) {
      if (task.wait?.signals?.includes(signal)) return { by: "signal", signal, payload };
    }
    const children = this.#inputTasks(task, step);
    if (task.inputs.has(step) && children.every((child) => child?.final)) {
      const succeeded = children.filter((child) => child?.state === "succeeded").length;
      return { by: "tasks", succeeded, failed: children.length - succeeded };
    }
    return (task.wait?.untilMs ?? Infinity) <= this.nowMs ? { by: "time" } : undefined;
  }

  /** Of each ordering key's line, the task that has started, or else the earliest. */
  #firstInLine(): StoredTask[] {
    const first = new Map<string, StoredTask>();
    for (const task of this.#open) {
      if (!task.queued && !task.started) continue;
      const { tenant, orderingKey } = task;
      const line = orderingKey === null ? task.identity : identityOf(tenant, orderingKey, "");
      const other = first.get(line);
      if (!other || task.started || (!other.started && task.runAtMs < other.runAtMs)) {
        first.set(line, task);
      }
    }
    return [...first.values()];
  }

  #startMs(task: StoredTask): number {
    const heldUntilMs = (scope: "tenant" | "type") =>
      this.#heldUntilMs.get(holdOf(task, scope)) ?? -Infinity;
    return Math.max(task.dueMs, heldUntilMs("tenant"), heldUntilMs("type"));
  }

  #inputTasks(task: StoredTask, step: string): (StoredTask | undefined)[] {
    return (task.inputs.get(step) ?? []).map((identity) => this.#tasks.get(identity));
  }

  #end(task: StoredTask, state: FinalState): void {
    task.state = state;
    task.endedMs = this.nowMs;
    task.wait = undefined;
    this.#open.delete(task);
    this.#cancelChildren(task);
  }

  #cancelChildren(parent: StoredTask): void {
    for (const step of parent.inputs.keys()) {
      for (const child of this.#inputTasks(parent, step)) {
        if (child?.parent === parent) this.cancel(child);
      }
    }
  }
}

function holdOf(task: StoredTask, scope: "tenant" | "type"): string {
  return `${task.pool} ${scope} ${scope === "tenant" ? task.tenant : task.record.type}`;
}
