import assert from "node:assert/strict";
import { test } from "node:test";
import * as sdk from "scheduler-sdk";
import { z } from "zod";
import { MockService } from "./support/mock-service.js";
import { aborted, gate, until } from "./support/until.js";
import { startWorker, workerOf } from "./support/workers.js";

const { task, Worker } = sdk;
const echo = task("echo", (_ctx, payload: unknown) => payload);

test("a handler gets its task's fields, and its result is reported", async (t) => {
  const mock = await MockService.start(t);
  const look = task("look", { pool: "mail" }, (ctx, payload: number) => {
    const { id, tenant, orderingKey, attempt, scheduledFor, deadline } = ctx;
    return { id, tenant, orderingKey, attempt, scheduledFor, deadline, payload };
  });
  const ends: string[] = [];
  const onAttemptEnd = (ctx: sdk.Context, end: sdk.AttemptEnd) => ends.push(ctx.id + end.outcome);
  await startWorker(t, mock, [look], { token: "secret", onAttemptEnd });
  const fields = { id: "a", tenant: "acme", orderingKey: "k", attempt: 3 };
  const scheduledFor = "2029-12-31T00:00:00.000Z";

  const { result } = await mock.endOf(mock.give("look", "7", { ...fields, scheduledFor }));

  const deadline = "2030-01-01T01:00:00.000Z";
  assert.deepEqual(result, { ...fields, scheduledFor, deadline, payload: 7 });
  assert.deepEqual(ends, ["asucceeded"]);
  assert.deepEqual(mock.polls[0]?.types, ["look"]);
  assert.equal(mock.calls[0]?.path, "/v1/pools/mail/poll");
  assert.ok(mock.calls.every((call) => call.headers.authorization === "Bearer secret"));
});

test("the error that a handler throws chooses the outcome", async (t) => {
  const mock = await MockService.start(t);
  const cases: [unknown, object][] = [
    [
      new TypeError("a", { cause: new Error("b") }),
      { outcome: "failed", error: "TypeError: a\nCaused by: Error: b" },
    ],
    [{ code: 5 }, { outcome: "failed", error: "{ code: 5 }" }],
    [new sdk.FatalError("c"), { outcome: "fatal", error: "c" }],
    [new sdk.ReleaseError("d"), { outcome: "released", error: "d" }],
    [
      new sdk.RetryError("e", { pause: "1m30s" }),
      { outcome: "failed", error: "e", retryAfter: "90000ms" },
    ],
    [
      new sdk.HoldError("f", { scope: "tenant", pause: -5 }),
      { outcome: "released", error: "f", retryAfter: "0ms", hold: "tenant" },
    ],
  ];
  const fail = task("fail", (_ctx, index: number) => {
    throw cases[index]?.[0];
  });
  await startWorker(t, mock, [fail]);

  for (const [index, [, expected]] of cases.entries()) {
    const token = mock.give("fail", String(index));
    assert.deepEqual(await mock.endOf(token), { token, ...expected });
  }
});

test("a payload that its schema refuses is fatal, and the error names the field", async (t) => {
  const mock = await MockService.start(t);
  const schema = z.object({ card: z.object({ cents: z.number() }), at: z.coerce.date() });
  await startWorker(t, mock, [task("charge", { schema }, (_ctx, { at }) => at.getUTCFullYear())]);

  const bad = await mock.endOf(mock.give("charge", '{"card":{"cents":"5"},"at":"2031-05-05"}'));
  const good = await mock.endOf(mock.give("charge", '{"card":{"cents":5},"at":"2031-05-05"}'));

  assert.equal(bad.outcome, "fatal");
  assert.match(bad.error ?? "", /payload of charge is invalid: card\.cents: /);
  assert.equal(good.result, 2031);
});

test("numbers that a double would round reach the handler and the result whole", async (t) => {
  const mock = await MockService.start(t);
  const seen: unknown[] = [];
  const keep = task("keep", (ctx, payload: unknown) => {
    seen.push(payload, ctx.payloadJson);
    return [payload, new sdk.RawJson(ctx.payloadJson)];
  });
  await startWorker(t, mock, [keep]);
  const given = '[9007199254740993, 0.10000000000000000001, 1e400, 1.50, 1e21, "\\"},:\\\\"]';

  await mock.endOf(mock.give("keep", given));

  const exact = ["0.10000000000000000001", "1e400"].map((text) => new sdk.ExactNumber(text));
  assert.deepEqual(seen, [[9007199254740993n, ...exact, 1.5, 1e21, '"},:\\'], given]);
  const written = '[9007199254740993,0.10000000000000000001,1e400,1.5,1e+21,"\\"},:\\\\"]';
  assert.ok(mock.calls.some((call) => call.text.includes(`"result":[${written},${given}]`)));
});

test("a result or an error over 64 KiB is cut, with a note and a warning", async (t) => {
  const mock = await MockService.start(t);
  const large = task("large", (_ctx, fail: boolean) => {
    if (fail) throw new sdk.FatalError("😀".repeat(50_000));
    return "é\n".repeat(50_000);
  });
  const { log } = await startWorker(t, mock, [large]);

  const { result } = await mock.endOf(mock.give("large", "false"));
  const { error, outcome } = await mock.endOf(mock.give("large", "true"));

  assert.match(String(result), /^(é\n)+é?… \[cut: truncated from 150000 bytes\]$/);
  assert.match(error ?? "", /^😀+… \[cut: truncated from 200000 bytes\]$/u);
  assert.equal(outcome, "fatal");
  for (const text of [result, error]) {
    const bytes = Buffer.byteLength(JSON.stringify(text));
    assert.ok(bytes > 65_000 && bytes <= 65_536, `${bytes} bytes`);
  }
  assert.equal(log.filter((line) => line.includes("is cut")).length, 2);
});

test("a result that is not JSON is left out, and the work is not done again", async (t) => {
  const mock = await MockService.start(t);
  const cycle: unknown[] = [];
  cycle.push(cycle);
  await startWorker(t, mock, [task("cycle", () => cycle)]);

  const { outcome, result } = await mock.endOf(mock.give("cycle"));

  assert.equal(outcome, "succeeded");
  assert.match(String(result), /left out/);
});

test("a cancel aborts the handler, but work that gets done counts", async (t) => {
  const mock = await MockService.start(t);
  const wait = task("wait", ({ abortSignal }, finish: boolean) =>
    finish ? aborted(abortSignal).catch(() => "done anyway") : aborted(abortSignal),
  );
  const { worker } = await startWorker(t, mock, [wait], { slots: 2 });
  const [stopped, finished] = [mock.give("wait", "false"), mock.give("wait", "true")];
  await until(() => worker.health().busySlots === 2);

  mock.cancel(stopped);
  mock.cancel(finished);

  assert.equal((await mock.endOf(stopped)).error, "stopped at the service's request");
  assert.equal((await mock.endOf(finished)).result, "done anyway");
});

test("polls list an attempt until its result is answered, with a rising sequence", async (t) => {
  const mock = await MockService.start(t);
  let tries = 0;
  mock.statusOf = () => (tries++, "unavailable");
  await startWorker(t, mock, [echo]);
  const token = mock.give("echo", "1");
  await until(() => tries >= 2);
  assert.deepEqual((await mock.nextPoll()).running, [token]);

  mock.statusOf = () => "stale";

  await mock.nextPoll((poll) => poll.running.length === 0);
  const sequences = mock.polls.map((poll) => poll.sequence);
  assert.deepEqual(
    sequences,
    [...new Set(sequences)].sort((a, b) => a - b),
  );
});

test("an attempt that is handed out twice runs once", async (t) => {
  const mock = await MockService.start(t);
  const { opened, open } = gate();
  const runs: string[] = [];
  const once = task("once", ({ id }) => (runs.push(id), opened));
  await startWorker(t, mock, [once], { slots: 3 });
  const token = mock.give("once", "null", { id: "first" });
  await until(() => runs.length === 1);

  mock.give("once", "null", { id: "first", token });
  mock.give("once", "null", { id: "second" });

  await until(() => runs.includes("second"));
  open();
  assert.deepEqual(runs, ["first", "second"]);
});

test("a busy worker batches results, and asks ahead only in an elastic pool", async (t) => {
  const mock = await MockService.start(t);
  let running = 0;
  let most = 0;
  const short = task("short", async () => {
    most = Math.max(most, ++running);
    await Promise.resolve();
    running--;
  });
  const feed = () => {
    while (mock.queue.length < 1_000) mock.give("short");
  };
  await startWorker(t, mock, [short], { slots: 50 });
  await until(() => (feed(), mock.results.length > 5_000));
  assert.ok(mock.calls.every((call) => !/"ahead"|"unhurried"/.test(call.text)));
  assert.ok(mock.calls.some((call) => call.text.split('"outcome"').length > 3));

  mock.elastic = true;

  await until(() => (feed(), mock.polls.some((poll) => poll.ahead && poll.running.length > 50)));
  mock.queue.length = 0;
  assert.ok(most <= 50, `${most} ran at once`);
});

test("a worker takes no task before it is started, and its health follows its life", async (t) => {
  const mock = await MockService.start(t);
  const token = mock.give("echo");
  const { worker } = workerOf(t, mock, [echo]);
  // Another worker's whole life gives the first one the time to make a call, if it ever would.
  const other = await startWorker(t, await MockService.start(t), [echo]);
  await other.worker.stop();
  assert.equal(mock.calls.length, 0);
  assert.deepEqual([worker.health().state, worker.health().alive], ["new", false]);

  await worker.start();
  await mock.endOf(token);
  assert.deepEqual([worker.health().alive, worker.health().connected], [true, true]);

  mock.intercept = () => [503, { detail: "starting" }];
  await until(() => (mock.endPoll(), !worker.health().connected));
  assert.deepEqual([worker.health().alive, worker.health().problem], [true, "starting"]);

  mock.intercept = () => undefined;
  await worker.stop();
  assert.deepEqual([worker.health().state, worker.health().alive], ["stopped", false]);
  await assert.rejects(worker.start(), /starts only once/);
});

test("a refused first poll fails the start, and health says why", async (t) => {
  const mock = await MockService.start(t);
  mock.intercept = () => [401, { detail: "the token is unknown" }];
  const { worker } = workerOf(t, mock, [echo]);

  await assert.rejects(worker.run(), { name: "SchedulerError", status: 401 });

  const { state, problem } = worker.health();
  assert.deepEqual([state, problem], ["failed", "the token is unknown"]);
});

test("a worker whose polling thread dies aborts its handlers, and health says so", async (t) => {
  const mock = await MockService.start(t);
  const threads: { terminate(): unknown }[] = [];
  process.once("worker", (thread) => threads.push(thread));
  let signal: AbortSignal | undefined;
  const wait = task("wait", (ctx) => aborted((signal = ctx.abortSignal)));
  const { worker } = await startWorker(t, mock, [wait]);
  mock.give("wait");
  await until(() => signal);

  threads[0]?.terminate();

  await assert.rejects(worker.ended, /polling thread has exited/);
  assert.deepEqual([worker.health().state, worker.health().alive], ["failed", false]);
  assert.equal(signal?.aborted, true);
});

test("settings that cannot work are refused at once", async (t) => {
  const { url } = await MockService.start(t);
  const elsewhere = task("elsewhere", { pool: "other" }, () => 1);
  const refused = (options: Partial<sdk.WorkerOptions>, cause: RegExp) =>
    assert.throws(() => new Worker({ url, tasks: [echo], ...options }), cause);

  refused({ tasks: [] }, /needs a task type/);
  refused({ tasks: [echo, echo] }, /two handlers/);
  refused({ tasks: [task("bare") as unknown as sdk.Runnable] }, /bare has no handler/);
  refused({ tasks: [echo, elsewhere] }, /default and other/);
  refused({ slots: 0 }, /slots/);
  refused({ pool: "a b" }, /pool must be/);
  refused({ drainTimeout: "25" }, /drainTimeout must be/);
  refused({ url: url.replace("http://", "") }, /URL must be/);
  refused({ token: "a\nb" }, /token/);
});

test("a logger or a listener that fails, or an unreadable error, costs no report", async (t) => {
  const mock = await MockService.start(t);
  const printed = t.mock.method(console, "error", () => undefined);
  const broken = () => assert.fail("broken");
  const fail = task("fail", (_ctx, readable: boolean) => {
    const error = new Error("plain");
    throw readable ? error : Object.defineProperty(error, "cause", { get: broken });
  });
  await startWorker(t, mock, [fail], {
    logger: { info: broken, warn: broken, error: broken },
    onAttemptEnd: () => Promise.reject(new Error("no metrics")),
  });

  assert.equal((await mock.endOf(mock.give("fail", "true"))).error, "Error: plain");
  assert.match((await mock.endOf(mock.give("fail", "false"))).error ?? "", /cannot be read/);
  assert.ok(printed.mock.calls.some((call) => String(call.arguments[0]).includes("no metrics")));
});
