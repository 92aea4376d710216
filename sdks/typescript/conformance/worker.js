// The worker that the conformance suite drives. sdks/conformance/README.md says what it must do.
import { readFileSync, writeSync } from "node:fs";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import {
  FatalError,
  HoldError,
  RawJson,
  RetryError,
  SchedulerError,
  task,
  Worker,
} from "scheduler-sdk";

// It writes past the event loop, so that a line is out before a handler blocks that.
const say = (line) => writeSync(1, `${line}\n`);

const echo = task("echo", (ctx) => new RawJson(ctx.payloadJson));

const context = task("context", (ctx) => ({
  id: ctx.id,
  tenant: ctx.tenant,
  type: ctx.type,
  orderingKey: ctx.orderingKey ?? null,
  attempt: ctx.attempt,
  traceparent: ctx.traceparent ?? null,
}));

const fail = task("fail", (ctx, { how }) => {
  if (how === "fatal") throw new FatalError("as asked");
  if (how === "retry") throw new RetryError("as asked", { pause: "1h" });
  if (how === "hold") throw new HoldError("as asked", { scope: "type", pause: "1h" });
  throw new Error("as asked");
});

const nap = task("nap", async (ctx, { ms }) => {
  say(`started ${ctx.id}`);
  try {
    return await sleep(ms, "rested", { signal: ctx.abortSignal });
  } catch (error) {
    say(`stopped ${ctx.id}`);
    throw error;
  }
});

const spin = task("spin", (ctx, { ms }) => {
  say(`started ${ctx.id}`);
  const end = Date.now() + ms;
  while (Date.now() < end);
  return "spun";
});

const large = task("large", (ctx, { bytes }) => "x".repeat(bytes));

const square = task("square", (ctx, number) => {
  if (number < 0) throw new FatalError(`${number} is negative`);
  return BigInt(number) ** 2n;
});

async function sumOf(inputs) {
  let sum = 0n;
  for await (const result of inputs.results()) sum += BigInt(result);
  return sum;
}

const sum = task("sum", async (ctx, { pool, numbers }) =>
  sumOf(await ctx.map("squares", square, numbers, { pool })),
);

const total = task("total", (ctx) => sumOf(ctx.dependencies()));

const approve = task("approve", async (ctx, { ms }) => {
  try {
    await ctx.sleep("pause", 100);
  } catch {
    // The task must be suspended all the same.
  }
  const answer = await ctx.waitForSignal("answer", { signals: ["yes", "no"], atMost: ms });
  return answer ? { signal: answer.name, payload: answer.payload } : "timeout";
});

const resume = task("resume", async (ctx) => {
  const first = await ctx.step("first", () => {
    say(`stepped ${ctx.id}`);
    return ctx.attempt;
  });
  ctx.progress("half");
  if (ctx.attempt === 1) throw new Error("the first attempt fails");
  return first;
});

const twice = task("twice", async (ctx) => {
  await ctx.step("same", () => 1);
  await ctx.step("same", () => 2);
});

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

const calls = {
  async submit(client, { ids, pool, delayMs }) {
    const records = ids.map((id) => echo.with(id, { id, pool, delay: delayMs ?? undefined }));
    return (await client.submitMany(records)).map((handle) => handle.id);
  },
  get: async (client, { id }) => (await client.task(id).get())?.state ?? null,
  async wait(client, { id, ms }) {
    const { state, result = null } = await client.task(id).wait({ atMost: ms });
    return { state, result };
  },
  cancel: async (client, { id }) => (await client.task(id).cancel()).state,
  signal: (client, { id, signal, payload }) => client.task(id).signal(signal, payload),
  list: async (client, { pool, state }) => (await collect(client.list({ pool, state }))).length,
  bulk: (client, { pool, state }) => client.bulk("cancel", { pool, state }),
  async schedule({ schedules }, { id, pool }) {
    await schedules.put(id, { every: "1h" }, echo.with(null, { pool }));
    const { paused } = await schedules.pause(id);
    const ids = (await collect(schedules.list())).map((schedule) => schedule.id);
    await schedules.delete(id);
    return { paused, ids, gone: (await schedules.get(id)) === undefined };
  },
};

const call = task("call", async (ctx, payload) => {
  try {
    return await calls[payload.call](ctx.client.forTenant(payload.tenant ?? "default"), payload);
  } catch (error) {
    if (error instanceof SchedulerError) return { status: error.status, detail: error.detail };
    throw error;
  }
});

const { env } = process;
const simple = [echo, context, fail, nap, spin, large, square, call];
const flows = [sum, total, approve, resume, twice];
const worker = new Worker({
  tasks: [...simple, ...flows],
  pool: env.CONFORMANCE_POOL,
  slots: Number(env.CONFORMANCE_SLOTS ?? 1),
  tls: env.CONFORMANCE_CA_FILE ? { ca: readFileSync(env.CONFORMANCE_CA_FILE) } : undefined,
  drainTimeout: env.CONFORMANCE_DRAIN_MS ? Number(env.CONFORMANCE_DRAIN_MS) : undefined,
  stopWhenCutOff: Boolean(env.CONFORMANCE_STOP_WHEN_CUT_OFF),
});

try {
  await worker.run();
} catch (error) {
  writeSync(2, `${error.message}\n`);
  process.exitCode = 1;
}
