import { type Duration, durationText, timeText } from "../duration.js";
import { FatalError } from "../errors.js";
import { RawJson, toJson } from "../json.js";
import { validate } from "../schema.js";
import type { SubmitOptions, TaskRecord } from "../task-record.js";
import type { TaskType } from "../task-type.js";
import type { Attempt } from "./attempt.js";
import type { ChildrenOptions, SignalOptions, Steps } from "./context.js";
import type { Flow } from "./flow.js";
import { Inputs } from "./inputs.js";

const MOST_CHILDREN = 10_000;

/** Puts each kind of wait into the protocol's terms. `Steps` has their types and meanings. */
export function stepsOf(attempt: Attempt, flow: Flow): Steps {
  async function sleep(name: string, length: Duration | Date) {
    await flow.wait(name, () =>
      length instanceof Date ? { until: timeText(name, length) } : { for: waitText(name, length) },
    );
  }

  async function waitForSignal(name: string, options: SignalOptions<unknown> = {}) {
    const { signals = [name], atMost, schema } = options;
    const { signal, payload = null } = await flow.wait(name, () => ({
      signals,
      for: waitText("atMost", atMost),
    }));
    if (signal === undefined) return undefined;
    return {
      name: signal,
      payload: schema ? await validate(schema, payload, `the signal ${signal}`) : payload,
    };
  }

  async function children(name: string, records: Iterable<TaskRecord>, options?: ChildrenOptions) {
    const cause = await flow.wait(name, async () => {
      const active = attempt.host.tracing?.traceparent();
      const written: string[] = [];
      for (const record of records) {
        if (written.length === MOST_CHILDREN) {
          throw new FatalError(
            `step "${name}" has more than 10,000 children; let some have children of their own`,
          );
        }
        written.push(await record.write({ traceparent: record.options.traceparent ?? active }));
      }
      const children = new RawJson(`[${written.join(",")}]`);
      return { children, for: waitText("atMost", options?.atMost) };
    });
    return new Inputs(name, cause, () => attempt.host.inputs(attempt, name));
  }

  function map(
    name: string,
    type: TaskType,
    payloads: Iterable<unknown>,
    { atMost, ...options }: SubmitOptions & ChildrenOptions = {},
  ) {
    // The records are made only if the wait is yet to begin.
    function* records() {
      for (const payload of payloads) yield type.record(payload, options);
    }
    return children(name, records(), { atMost });
  }

  async function call(name: string, type: TaskType, payload: unknown, options?: SubmitOptions) {
    const [result] = await (await map(name, type, [payload], options)).all();
    return result;
  }

  function dependencies() {
    const any = attempt.assignment.inputs?.includes("after");
    return new Inputs("after", { by: "tasks" }, () =>
      any ? attempt.host.inputs(attempt, "after") : [],
    );
  }

  return {
    step: (name: string, work: () => unknown) => flow.step(name, work),
    progress: (value: unknown) => flow.log.progress(toJson(value)),
    sleep,
    waitForSignal,
    call,
    map,
    children,
    dependencies,
  } as Steps;
}

/** A length is often a time less the present, which is negative once that time has passed. */
function waitText(what: string, length: Duration | undefined): string | undefined {
  return durationText(what, typeof length === "number" ? Math.max(0, length) : length);
}
