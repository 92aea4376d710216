import assert from "node:assert/strict";
import { test } from "node:test";
import {
  FatalError,
  type Handler,
  HoldError,
  RawJson,
  setDefaultClient,
  type SubmitOptions,
  task,
} from "scheduler-sdk";
import { TestScheduler } from "scheduler-sdk/testing";
import { aborted, collect, gate } from "./support/until.js";

const now = new Date("2030-01-01T00:00:00Z");
const secondsOf = (scheduler: TestScheduler) => (scheduler.now.getTime() - now.getTime()) / 1_000;
const double = task("double", (_ctx, number: number) => 2 * number);

test("it records what was submitted, once for each id, and runs nothing by itself", async (t) => {
  const scheduler = new TestScheduler({ tasks: [double], now });
  setDefaultClient(scheduler.client);
  t.after(() => setDefaultClient(undefined));

  await double.submit(1, { id: "a" });
  await double.submit(2, { id: "a" });
  await double.submit(3, { id: "b", delay: "1h" });
  await task("other").submit();

  assert.deepEqual(
    scheduler.submitted(double).map(({ payload, state, runAt }) => [payload, state, runAt]),
    [
      [1, "ready", "2030-01-01T00:00:00.000Z"],
      [3, "scheduled", "2030-01-01T01:00:00.000Z"],
    ],
  );
  assert.equal(scheduler.submitted().length, 3);
  assert.equal(await double.task("b").result(), 6);
  await assert.rejects(double.submit(1, { priority: 10 }), { status: 400 });
});

test("retries follow the backoff on its clock, and the last failure is death", async () => {
  const times: number[] = [];
  const retry = { maxAttempts: 4, backoff: "10s", maxBackoff: "30s" };
  const flaky = task("flaky", { retry }, () => {
    times.push(secondsOf(scheduler));
    throw new Error("again");
  });
  const scheduler: TestScheduler = new TestScheduler({ tasks: [flaky], now });

  await assert.rejects(scheduler.run(flaky), /dead: Error: again/);

  assert.deepEqual(times, [0, 10, 30, 60]);
});

test("advance runs what falls due on the way, and no more", async () => {
  const woken: number[] = [];
  const nap = task("nap", async ({ sleep, step }) => {
    for (const round of [1, 2]) {
      await sleep(`sleep-${round}`, round === 1 ? "1m" : new Date("2030-01-02T00:00Z"));
      await step(`note-${round}`, () => woken.push(secondsOf(scheduler)));
    }
  });
  const scheduler: TestScheduler = new TestScheduler({ tasks: [nap], now });
  const handle = await scheduler.client.submit(nap);

  await scheduler.advance("1h");
  assert.deepEqual([woken, secondsOf(scheduler)], [[60], 3_600]);
  assert.equal((await handle.wait({ atMost: "1h" })).waiting?.step, "sleep-2");
  await handle.result();
  assert.deepEqual(woken, [60, 86_400]);
});

test("dependencies give their results, and one that dies cancels the task", async () => {
  const total = task("total", (ctx) => ctx.dependencies(double).all());
  const broken = task("broken", () => Promise.reject(new FatalError("no")));
  const scheduler = new TestScheduler({ tasks: [total, double, broken] });
  const { client } = scheduler;
  const sum = await client.submit(total, undefined, { after: ["b", "a"] });
  await client.submitMany([double.with(1, { id: "a" }), double.with(2, { id: "b", delay: "1d" })]);

  assert.deepEqual(await sum.result(), [4, 2]);
  assert.deepEqual(await scheduler.run(total), []);
  const after = [await client.submit(broken)];
  await assert.rejects(scheduler.run(total, undefined, { after }), /cancelled: its dependency/);
});

test("a retry of a dead flow runs only its failed children, and a fresh one all", async () => {
  let mended = false;
  const ran: number[] = [];
  const part = task("part", (_ctx, number: number) => {
    ran.push(number);
    if (number === 2 && !mended) throw new FatalError("no");
    return number;
  });
  const whole = task("whole", async (ctx) => (await ctx.map("parts", part, [1, 2])).all());
  const handle = await new TestScheduler({ tasks: [whole, part] }).client.submit(whole);
  assert.equal((await handle.wait()).state, "dead");
  await handle.retry({ fresh: true });
  assert.equal((await handle.wait()).state, "dead");

  mended = true;
  await handle.retry();

  assert.deepEqual(await handle.result(), [1, 2]);
  assert.deepEqual(ran, [1, 2, 1, 2, 2]);
  await assert.rejects(handle.cancel(), { status: 409 });
});

test("a cancel reaches a running child through its parent", async () => {
  const started = gate();
  const child = task("child", (ctx) => (started.open(), aborted(ctx.abortSignal)));
  const parent = task("parent", (ctx) => ctx.call("child", child));
  const scheduler = new TestScheduler({ tasks: [parent, child] });
  const handle = await scheduler.client.submit(parent);
  const running = scheduler.advance();
  await started.opened;

  await handle.cancel();

  await running;
  assert.deepEqual(
    scheduler.submitted().map((each) => each.state),
    ["cancelled", "cancelled"],
  );
});

test("an ordering key's task keeps its place through retries, and a hold uses no attempt", async () => {
  const log: string[] = [];
  const entry = task("entry", { orderingKey: "account" }, ({ attempt }, name: string) => {
    log.push(`${name}${attempt}@${secondsOf(scheduler)}`);
    if (log.length === 1) throw new HoldError("slow down", { scope: "type", pause: "1m" });
    if (log.length === 2) throw new Error("again");
  });
  const scheduler: TestScheduler = new TestScheduler({ tasks: [entry], now });
  await scheduler.client.submitMany([entry.with("a"), entry.with("b")]);

  await scheduler.advance("1h");

  assert.deepEqual(log, ["a1@0", "a1@60", "a2@61", "b1@61"]);
});

test("replace debounces, and a task that waits too long expires", async () => {
  const scheduler = new TestScheduler({ tasks: [double], now });
  const { client } = scheduler;
  const late = await client.submit(double, 0, { after: ["missing"], expireAfter: "10s" });
  for (const number of [1, 2, 3]) {
    await client.submit(double, number, { id: "doc", delay: "30s", replace: true });
    await scheduler.advance("20s");
  }

  assert.deepEqual([await client.task("doc").result(), secondsOf(scheduler)], [6, 70]);
  assert.equal((await late.get())?.state, "expired");
});

test("a handler's own submits go to the kit, and it may wait for them", async () => {
  const outer = task("outer", async () => (await double.submit(4, { delay: "1h" })).result());
  const scheduler = new TestScheduler({ tasks: [outer, double], now });
  await scheduler.client.submit(double, 0, { delay: "2h" });

  assert.deepEqual([await scheduler.run(outer), secondsOf(scheduler)], [8, 3_600]);
});

test("a flow that can never end says why, and a stand-in lets it end", async () => {
  const remote = task<number, string>("remote");
  const parent = task("parent", (ctx) => ctx.call("ask", remote, 1));
  const waiter = task("waiter", (ctx) => ctx.waitForSignal("go"));
  const scheduler = new TestScheduler({ tasks: [parent, waiter] });

  await assert.rejects(scheduler.run(parent), /never ends: the type remote is not among/);
  await assert.rejects(scheduler.run(waiter), /waits for the signal go/);
  const tasks = [parent, remote.implement(() => "stand-in")];
  assert.equal(await new TestScheduler({ tasks }).run(parent), "stand-in");
});

test("lists, bulk actions and schedules answer from memory", async () => {
  const stamp = task("stamp", (ctx) => ctx.scheduledFor);
  const { client } = new TestScheduler({ tasks: [stamp], now });
  await client.submitMany([double.with(1, { pool: "a" }), double.with(2, { pool: "b" })]);

  assert.equal(await client.bulk("cancel", { pool: "a" }), 1);
  const [cancelled, other] = await collect(client.list({ state: "cancelled" }));
  assert.deepEqual([cancelled?.pool, other], ["a", undefined]);

  const put = async () =>
    (await client.schedules.put("s", { cron: "@daily" }, stamp.with())).effect;
  assert.deepEqual([await put(), await put()], ["created", "unchanged"]);
  assert.equal((await client.schedules.pause("s")).paused, true);
  assert.equal(await (await client.schedules.run("s")).result(), now.toISOString());
  await client.schedules.delete("s");
  assert.deepEqual(await collect(client.schedules.list()), []);
});

test("it refuses the records that the service refuses", async () => {
  const { client } = new TestScheduler();
  const cases: [SubmitOptions, RegExp][] = [
    [{ dealy: 5 } as SubmitOptions, /unknown field "dealy"/],
    [{ id: "x".repeat(257) }, /256 characters/],
    [{ pool: "a b" }, /tenant and pool/],
    [{ runAt: "2030-01-01T00:00:00" }, /offset/],
    [{ runAt: "2030-01-01" }, /offset/],
    [{ priority: 1.5 }, /whole number/],
    [{ id: "me", after: ["me"] }, /the task itself/],
  ];

  for (const [options, detail] of cases) {
    await assert.rejects(client.submit(double, 1, options), { status: 400, detail });
  }
  await client.submit(double, 1, { runAt: "2030-01-01T00:00+01:00", notify: true });
});

test("a wait that the service refuses makes the task dead", async () => {
  const cases: [Handler<undefined, unknown>, RegExp][] = [
    [({ call }) => call("c", double, 1, { tenant: "other" }), /its parent's tenant/],
    [({ call }) => call("c", double, 1, { priority: 10 }), /child 1: priority/],
    [({ call }) => call("c", double, 1, { replace: true }), /only be scheduled/],
    [({ call }) => call("c", double, 1, { orderingKey: "k" }), /held by its ancestor/],
    [({ call }) => call("c", task("flow")), /16 deep/],
    [({ call }) => call("after", double, 1), /step name after/],
    [({ waitForSignal }) => waitForSignal("c", { signals: [] }), /waits for nothing/],
  ];

  for (const [handler, message] of cases) {
    const flow = task("flow", { orderingKey: "k" }, handler);
    const run = new TestScheduler({ tasks: [flow, double] }).run(flow);
    await assert.rejects(run, { name: "NoResultError", message });
  }
});

test("a handler gets its payload's very text, and an empty ordering key as none", async () => {
  const text = '{"b":1.50,"1":[{"payload":2}]}';
  const look = task("look", (ctx) => [ctx.payloadJson, ctx.orderingKey]);
  const parent = task("parent", async ({ map }) =>
    (await map("looks", look, [1, new RawJson(text)])).all(),
  );
  const scheduler = new TestScheduler({ tasks: [look, parent] });

  assert.deepEqual(await scheduler.run(look, new RawJson(text), { orderingKey: "" }), [text, null]);
  assert.deepEqual(await scheduler.run(parent), [
    ["1", null],
    [text, null],
  ]);
});
