import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { FatalError, type Handler, RawJson, task } from "scheduler-sdk";
import { TestScheduler } from "scheduler-sdk/testing";
import { z } from "zod";
import { collect, gate } from "./support/until.js";

const square = task("square", (_ctx, number: number) => {
  if (number < 0) throw new FatalError("negative");
  return number * number;
});

function run<Returned>(handler: Handler<undefined, Returned>) {
  const flow = task("flow", { retry: { maxAttempts: 2 } }, handler);
  return new TestScheduler({ tasks: [flow, square] }).run(flow);
}

test("a handler that catches everything around a wait is still suspended", async () => {
  const seen: string[] = [];

  await run(async (ctx) => {
    seen.push("begin");
    ctx.defer(() => seen.push("deferred"));
    try {
      await ctx.sleep("nap", "1d");
      seen.push("awake");
    } catch {
      seen.push("caught");
    }
  });

  assert.deepEqual(seen, ["begin", "deferred", "begin", "awake", "deferred"]);
});

test("a step's value has passed through JSON on the first run as on a replay", async () => {
  const seen: unknown[] = [];

  await run(async ({ step, sleep }) => {
    const value = await step("odd", () => ({
      at: new Date(0),
      list: [undefined, NaN],
      set: new Set([1]),
      big: 2n ** 64n,
    }));
    seen.push(structuredClone(value));
    value.at = "changed by the handler";
    await sleep("nap", 1);
  });

  const changed = { at: "1970-01-01T00:00:00.000Z", list: [null, null], set: {}, big: 2n ** 64n };
  assert.deepEqual(seen, [changed, changed]);
});

test("two steps of one name are an error that says so, before the second one's work", async () => {
  let runs = 0;
  const work = () => ++runs;
  const twice = /dead: two steps have the name "same"/;

  await assert.rejects(
    run(async ({ step }) => [await step("same", work), await step("same", work)]),
    twice,
  );
  await assert.rejects(
    run(({ step }) => Promise.all([step("same", work), step("same", work)])),
    twice,
  );
  await assert.rejects(
    run(async ({ sleep }) => {
      for (;;) await sleep("same", 1);
    }),
    twice,
  );
  assert.equal(runs, 2);
});

test("a step that threw may be tried again under its name", async () => {
  const value = await run(async ({ step }) => {
    await step("constructor", () => Promise.reject(new Error("once"))).catch(() => undefined);
    return step("constructor", () => "second try");
  });

  assert.equal(value, "second try");
});

test("steps beside a wait or a failure run to their end, and only once", async () => {
  const ran: string[] = [];
  const slowly = (name: string) => async () => {
    for (let turn = 0; turn < 5; turn++) await nextTurn();
    ran.push(name);
    return name;
  };

  const result = await run(async ({ step, sleep, call, attempt }) => {
    const first = await Promise.all([
      sleep("nap", "1h"),
      step("a", slowly("a")).then(() => step("b", slowly("b"))),
      call("child", square, 3),
    ]);
    const [last] = await Promise.all([
      step("c", slowly("c")),
      step("flaky", () => assert.equal(attempt, 2)),
    ]);
    return [...first, last];
  });

  assert.deepEqual(result, [null, "b", 9, "c"]);
  assert.deepEqual(ran, ["a", "b", "c"]);
});

test("a failure beside a wait is not hidden by it", async () => {
  const fail = () => Promise.reject(new FatalError("broken"));

  await assert.rejects(
    run((ctx) => Promise.all([ctx.waitForSignal("never"), ctx.step("fail", fail)])),
    /dead: broken/,
  );
});

test("a wait inside a step is an error, and a step inside a step is not", async () => {
  await assert.rejects(
    run(({ step, sleep }) => step("outer", () => sleep("inner", 1))),
    /the wait "inner" is inside step "outer"/,
  );
  assert.equal(await run(({ step }) => step("outer", () => step("inner", () => 5))), 5);
});

test("what is past a limit makes the task dead, and names the limit", async () => {
  const text = (kib: number) => () => "x".repeat(kib * 1024);
  const many = (count: number) => Array.from({ length: count }, (_, n) => n);
  const cases: [Handler<undefined, unknown>, RegExp][] = [
    [({ step }) => step("big", text(64)), /step "big" would take 65538 bytes/],
    [({ step }) => Promise.all(many(5).map((n) => step(`s${n}`, text(60)))), /256 KiB/],
    [({ step }) => Promise.all(many(1_001).map((n) => step(`s${n}`, () => 0))), /1,000 steps/],
    [({ progress }) => progress(text(1)()), /progress would take/],
    [({ map }) => map("all", square, many(10_001)), /more than 10,000 children/],
    [({ map }) => map("all", task("t"), many(20).map(text(900))), /16 MiB/],
  ];

  for (const [handler, cause] of cases) await assert.rejects(run(handler), cause);
});

test("children's ends come in the order given, and results need all to succeed", async () => {
  const states = await run(async ({ map }) => {
    const parts = await map("parts", square, [2, -1, 3]);
    const inputs = await collect(parts);
    return [parts.allSucceeded, inputs.map((i) => (i.state === "succeeded" ? i.result : i.error))];
  });

  assert.deepEqual(states, [false, [4, "negative", 9]]);
  await assert.rejects(
    run(async ({ map }) => (await map("parts", square, [2, -1])).all()),
    /1 of the children did not succeed at step "parts"; the first is .*dead: negative/,
  );
});

test("a wait for children that runs out of time cancels them", async () => {
  const result = await run(async ({ children }) => {
    const records = [square.with(2), square.with(3, { delay: "2h" })];
    const parts = await children("parts", records, { atMost: "1h" });
    return [parts.timedOut, (await collect(parts)).map((input) => input.state)];
  });

  assert.deepEqual(result, [true, ["succeeded", "cancelled"]]);
});

test("a signal is kept if it comes first, is checked, and may fail to come", async () => {
  const ask = task("ask", async ({ waitForSignal }) => {
    const options = { signals: ["yes", "no"], atMost: "3d", schema: z.string() };
    return (await waitForSignal("answer", options)) ?? "silence";
  });
  const scheduler = new TestScheduler({ tasks: [ask] });
  await scheduler.client.task("early").signal("no", "audit");
  await scheduler.client.task("wrong").signal("yes", 5);

  const early = await scheduler.run(ask, undefined, { id: "early" });

  assert.deepEqual(early, { name: "no", payload: "audit" });
  await assert.rejects(scheduler.run(ask, undefined, { id: "wrong" }), /signal yes is invalid/);
  assert.equal(await scheduler.run(ask), "silence");
});

test("a step or a wait in a clean-up is an error in the log, and the attempt ends", async () => {
  const log: string[] = [];
  const note = (message: string) => void log.push(message);
  const flow = task("flow", ({ defer, step, sleep }) => {
    defer(() => step("late", () => 2));
    defer(() => sleep("later", 1));
    return step("early", () => 1);
  });
  const logger = { info: note, warn: note, error: note };

  assert.equal(await new TestScheduler({ tasks: [flow], logger }).run(flow), 1);

  assert.equal(log.filter((line) => line.includes("a clean-up can have no step")).length, 2);
});

test("a clean-up that a branch defers after the attempt's end still runs", async () => {
  const { opened, open } = gate();
  let cleanUps = 0;
  await run(({ defer }) => void opened.then(() => defer(() => cleanUps++)));

  open();
  await nextTurn();

  assert.equal(cleanUps, 1);
});

test("a cancel ends an attempt whose step awaits one that came too late to begin", async () => {
  const { opened, open } = gate();
  const flow = task("flow", ({ step }) => {
    const late = nextTurn().then(() => (open(), step("late", () => 1)));
    return Promise.all([step("waits", () => late), Promise.reject(new Error("broken"))]);
  });
  const handle = await new TestScheduler({ tasks: [flow] }).client.submit(flow);
  const ended = handle.wait();
  await opened;

  await handle.cancel();

  assert.equal((await ended).state, "cancelled");
});

test("__proto__ is a name like any other, also beside a large number", async () => {
  const json = '{"__proto__":{"admin":true},"big":12345678901234567890}';
  let runs = 0;

  const keys = await run(async ({ step, sleep }) => {
    const value = await step("__proto__", () => (runs++, new RawJson(json)));
    await sleep("nap", 1);
    return Object.keys(value as object);
  });

  assert.deepEqual([keys, runs], [["__proto__", "big"], 1]);
});
