import type { ScheduleStatus } from "../client/status.js";
import type { Reply } from "../http/call.js";
import { toJson } from "../json.js";
import { json, notModelled, problem } from "./replies.js";
import { identityOf, iso } from "./stored-task.js";
import type { TaskStore } from "./task-store.js";

const DEFAULTS = {
  cron: null,
  every: null,
  zone: "UTC",
  overlap: "skip",
  missed: "latest",
  jitter: "0",
  startAt: null,
  endAt: null,
  next: null,
  queued: 0,
} as const;

/** Keeps schedules for a test to read. They make a task only when they are run by hand. */
export class MemorySchedules {
  readonly #schedules = new Map<string, ScheduleStatus>();
  #lastRunMs = -Infinity;

  constructor(private readonly store: TaskStore) {}

  answer(
    call: string,
    id: string | undefined,
    { tenant = "default" }: { tenant?: string },
    body: unknown,
  ): Reply {
    if (id === undefined) {
      const schedules = [...this.#schedules.values()].filter((one) => one.tenant === tenant);
      return json({ schedules: schedules.sort((a, b) => (a.id < b.id ? -1 : 1)), cursor: null });
    }
    const identity = identityOf(tenant, null, id);
    const schedule = this.#schedules.get(identity);
    if (call === "PUT") {
      const given = body as { task: { type: string } };
      const task = { pool: "default", ...given.task };
      const saved = { ...DEFAULTS, ...given, task, id, tenant, paused: schedule?.paused ?? false };
      this.#schedules.set(identity, saved);
      const change = toJson(saved) === toJson(schedule) ? "unchanged" : "updated";
      return json({ ...saved, effect: schedule ? change : "created" });
    }
    if (!schedule) return problem(404, `there is no schedule ${id}`);
    if (call === "backfill") return notModelled("backfill");
    if (call === "run") return json({ ...schedule, run: this.#run(schedule) });
    if (call === "pause" || call === "resume") schedule.paused = call === "pause";
    if (call === "DELETE") this.#schedules.delete(identity);
    return json(schedule);
  }

  #run({ id, tenant, task }: ScheduleStatus): string {
    // The clock may not have moved since the last run, whose id this must not repeat.
    this.#lastRunMs = Math.max(this.store.nowMs, this.#lastRunMs + 1);
    const scheduledFor = iso(this.#lastRunMs);
    return this.store.accept({ ...task, tenant, id: `${id}@${scheduledFor}`, scheduledFor }).id;
  }
}
