import { type Duration, FOREVER_MS, toMs } from "../duration.js";
import type { Reply, Request } from "../http/call.js";
import type { Service } from "../http/transport.js";
import { fromJson } from "../json.js";
import { faultOf } from "./faults.js";
import { MemorySchedules } from "./memory-schedules.js";
import { json, notModelled, problem } from "./replies.js";
import type { Runner } from "./runner.js";
import { notePayloadTexts, type StoredTask, type WireRecord } from "./stored-task.js";
import type { TaskStore } from "./task-store.js";

type Parameters = Record<string, string | undefined>;
type Submitted = WireRecord & { id: string };

/** Answers a real client's calls from memory, so that a test goes through the same client code. */
export class MemoryService implements Service {
  readonly longestHoldMs = FOREVER_MS;
  readonly #schedules: MemorySchedules;

  constructor(
    private readonly store: TaskStore,
    private readonly runner: () => Runner,
  ) {
    this.#schedules = new MemorySchedules(store);
  }

  nowMs(): number {
    return this.store.nowMs;
  }

  async callPatiently(request: Request): Promise<Reply> {
    request.abortSignal?.throwIfAborted();
    const [path = "", search] = request.target.split("?");
    const [, , kind, id, action] = path.split("/").map(decodeURIComponent);
    const parameters: Parameters = Object.fromEntries(new URLSearchParams(search));
    const body = fromJson(request.body ?? "null");
    const call = action ?? request.method;
    try {
      if (kind === "schedules") return this.#schedules.answer(call, id, parameters, body);
      if (kind === "bulk") return this.#bulk(body as Bulk);
      if (id !== undefined) return await this.#aboutTask(call, id, parameters, request.abortSignal);
      if (call === "POST") return this.#submit(body as Submitted[], request.body ?? "");
      const tasks = this.#matching(parameters).map((task) => task.statusAt(this.store.nowMs));
      return json({ tasks, cursor: null });
    } finally {
      if (request.method !== "GET") this.runner().wake();
    }
  }

  #submit(records: Submitted[], text: string): Reply {
    for (const [index, record] of records.entries()) {
      const fault = faultOf(record);
      if (fault) return problem(400, `record ${index + 1}: ${fault}`);
    }
    notePayloadTexts(records, text, 2);
    for (const record of records) {
      if (record.op === "signal") this.store.signal(record);
      else this.store.accept(record);
    }
    return json({ ids: records.map((record) => record.id) }, 202);
  }

  async #aboutTask(
    call: string,
    id: string,
    { tenant, orderingKey, wait, fresh }: Parameters,
    abortSignal: AbortSignal | undefined,
  ): Promise<Reply> {
    const find = () => this.#matching({ tenant, orderingKey }).filter((task) => task.id === id);
    const [task, other] = find();
    if (!task) return problem(404, `there is no task ${id}`);
    if (other) return problem(409, `several tasks have the id ${id}; name its ordering key`);
    // A replacement may take its place during a wait.
    const current = () => (task.final ? (find()[0] ?? task) : task);
    if (call === "why") return notModelled("why");
    if (wait !== undefined) await this.#awaitEnd(current, wait, abortSignal);
    const refused =
      (call === "DELETE" && !this.store.cancel(task)) ||
      (call === "retry" && !this.store.retry(task, fresh === "true"));
    if (refused) return problem(409, `task ${id} is ${task.state}`);
    return json(current().statusAt(this.store.nowMs));
  }

  async #awaitEnd(
    task: () => StoredTask,
    wait: Duration,
    abortSignal?: AbortSignal,
  ): Promise<void> {
    const runner = this.runner();
    const waitMs = toMs("wait", wait);
    const limitMs = this.store.nowMs + waitMs;
    const wake = () => runner.wake();
    abortSignal?.addEventListener("abort", wake);
    try {
      await runner.runUntil(() => task().final || abortSignal?.aborted === true, limitMs);
    } finally {
      abortSignal?.removeEventListener("abort", wake);
    }
    abortSignal?.throwIfAborted();
    if (task().final) return;
    if (waitMs === FOREVER_MS)
      throw new Error(`task ${task().id} never ends: ${this.#obstacles()}`);
    this.store.nowMs = Math.max(this.store.nowMs, limitMs);
  }

  #obstacles(): string {
    const obstacles = this.store.tasks.flatMap((task) => {
      if (task.final) return [];
      if (task.wait?.signals) {
        return `${task.id} waits for the signal ${task.wait.signals.join(" or ")}`;
      }
      if (task.state === "suspended") return task.wait ? [] : `${task.id} waits for a dependency`;
      const type = task.record.type;
      return this.runner().hasHandlerFor(task)
        ? []
        : `the type ${type} is not among the kit's tasks`;
    });
    return [...new Set(obstacles)].slice(0, 5).join("; ") || "its tasks wait for each other";
  }

  #bulk({ action, filter, dryRun }: Bulk): Reply {
    const applies = (task: StoredTask) =>
      action === "cancel" ? !task.final : task.queued || (task.final && task.state !== "succeeded");
    const tasks = this.#matching(filter).filter(applies);
    if (!dryRun) for (const task of tasks) this.store[action](task);
    return json({ count: tasks.length, cursor: null });
  }

  /** Open tasks by `runAt`, and then final ones, newest first. */
  #matching(filter: Parameters): StoredTask[] {
    if (filter.signature !== undefined) notModelled("the filter signature");
    const { nowMs } = this.store;
    const states = (filter.state ?? (filter.lateBy && "ready"))?.split(",");
    const same = (wanted: string | undefined, value: string) => (wanted ?? value) === value;
    const within = (ms: number, from?: string, to?: string) =>
      (!from || ms >= Date.parse(from)) && (!to || ms < Date.parse(to));
    return this.store.tasks
      .filter(
        (task) =>
          (filter.tenant === "*" || same(filter.tenant, task.tenant)) &&
          same(filter.pool, task.pool) &&
          same(filter.type, task.record.type) &&
          same(filter.orderingKey, task.orderingKey ?? "") &&
          (states?.includes(task.stateAt(nowMs)) ?? true) &&
          (!filter.lateBy || task.runAtMs <= nowMs - toMs("lateBy", filter.lateBy)) &&
          within(task.endedMs ?? task.runAtMs, filter.from, filter.to) &&
          within(task.runAtMs, filter.dueFrom, filter.dueTo),
      )
      .sort((a, b) => (b.endedMs ?? Infinity) - (a.endedMs ?? Infinity) || a.runAtMs - b.runAtMs);
  }
}

interface Bulk {
  action: "cancel" | "retry";
  filter: Parameters;
  dryRun?: boolean;
}
