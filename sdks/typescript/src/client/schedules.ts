import { type Duration, durationText, timeText } from "../duration.js";
import { query, type Reply, type Request, segment } from "../http/call.js";
import type { Service } from "../http/transport.js";
import { fromJson, RawJson, toJson } from "../json.js";
import type { TaskRecord } from "../task-record.js";
import { itemsOf } from "./pages.js";
import type { ScheduleStatus } from "./status.js";
import { TaskHandle } from "./task-handle.js";

/** When a schedule makes its tasks: by a cron expression, or at an interval of at least 1 s. */
export type ScheduleOptions = (
  { cron: string; every?: undefined } | { every: Duration; cron?: undefined }
) & {
  /** The zone of `cron`, such as `Europe/Berlin`. By default UTC. */
  zone?: string;
  /** What a time does while the last run is not final. By default `skip`. */
  overlap?: "skip" | "queue" | "allow";
  /** Which times still run after downtime. By default the `latest`. */
  missed?: "latest" | "all" | "skip";
  /** Each run is due up to so much after its time. */
  jitter?: Duration;
  startAt?: Date | string;
  endAt?: Date | string;
};

/** The service answers a change within 15 s. */
const TIMEOUT_MS = 20_000;

/** One tenant's recurring schedules. */
export class Schedules {
  readonly #service: Service;
  readonly #tenant: string;

  /** @internal */
  constructor(service: Service, tenant: string) {
    this.#service = service;
    this.#tenant = tenant;
  }

  /** Creates or replaces a schedule, in its task's tenant if that names one. */
  async put(id: string, when: ScheduleOptions, task: TaskRecord): Promise<ScheduleStatus> {
    const body = toJson({
      ...when,
      every: durationText("every", when.every),
      jitter: durationText("jitter", when.jitter),
      startAt: timeText("startAt", when.startAt),
      endAt: timeText("endAt", when.endAt),
      task: new RawJson(await task.write({ tenant: undefined })),
    });
    const tenant = task.options.tenant ?? this.#tenant;
    return statusOf(await this.#call("PUT", id, "", { tenant }, body));
  }

  /** The schedule with its recent runs, or `undefined` if there is none. */
  async get(id: string): Promise<ScheduleStatus | undefined> {
    const reply = await this.#call("GET", id, "");
    return reply.status === 404 ? undefined : statusOf(reply);
  }

  /** All of them, by id. */
  list(): AsyncGenerator<ScheduleStatus, void> {
    return itemsOf("schedules", (cursor) =>
      this.#service.callPatiently({
        method: "GET",
        target: `/v1/schedules${query({ tenant: this.#tenant, limit: 1_000, cursor })}`,
      }),
    );
  }

  /** Makes no more runs until it is resumed. */
  async pause(id: string): Promise<ScheduleStatus> {
    return statusOf(await this.#call("POST", id, "/pause"));
  }

  /** Goes on from now. The paused times are not made up. */
  async resume(id: string): Promise<ScheduleStatus> {
    return statusOf(await this.#call("POST", id, "/resume"));
  }

  /** Makes one more run now. */
  async run(id: string): Promise<TaskHandle> {
    // With its time named, the run is made once, however often the call is repeated.
    const reply = await this.#call("POST", id, "/run", { at: new Date().toISOString() });
    const { run } = reply.read() as { run: string };
    return new TaskHandle(this.#service, { id: run, tenant: this.#tenant });
  }

  /** Makes the runs of a past span that do not exist, both ends included, and counts them. */
  async backfill(
    id: string,
    span: { from: Date | string; to: Date | string; dryRun?: boolean },
  ): Promise<number> {
    const reply = await this.#call("POST", id, "/backfill", {}, toJson(span));
    return (reply.read() as { count: number }).count;
  }

  /** Deletes a schedule, if there is one. Tasks that it has made stay. */
  async delete(id: string): Promise<void> {
    const reply = await this.#call("DELETE", id, "");
    if (!reply.ok && reply.status !== 404) reply.read();
  }

  #call(
    method: Request["method"],
    id: string,
    suffix: string,
    more: Record<string, string> = {},
    body?: string,
  ): Promise<Reply> {
    const target = `/v1/schedules/${segment(id)}${suffix}${query({ tenant: this.#tenant, ...more })}`;
    return this.#service.callPatiently({ method, target, body, timeoutMs: TIMEOUT_MS });
  }
}

function statusOf(reply: Reply): ScheduleStatus {
  return reply.read(fromJson) as ScheduleStatus;
}
