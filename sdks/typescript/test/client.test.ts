import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { Client, type ClientOptions, setDefaultClient, task } from "scheduler-sdk";
import { z } from "zod";
import { type Answer, type Call, MockService } from "./support/mock-service.js";
import { collect, until } from "./support/until.js";

const note = task<string, string>("note");

async function setUp(t: TestContext, answers: Answer[] = [], options: ClientOptions = {}) {
  const mock = await MockService.start(t);
  mock.intercept = () => answers.shift();
  return { mock, client: new Client({ url: mock.url, token: "", ...options }) };
}

function recordsOf(call: Call | undefined): Record<string, unknown>[] {
  return JSON.parse(call?.text ?? "") as Record<string, unknown>[];
}

test("a declaration's options are defaults, which a submit overrides", async (t) => {
  const { mock, client } = await setUp(t);
  const retry = { maxAttempts: 3, backoff: "5 minutes" };
  const mail = task<string>("mail", { pool: "mail", priority: 1, timeout: "PT1M30S", retry });

  await client.submit(mail, "hello", {
    id: "m",
    pool: undefined,
    priority: 2,
    retry: { maxAttempts: 5 },
    delay: "1.1s",
    after: ["a", client.task({ id: "b", orderingKey: "k" })],
    replace: true,
  });

  assert.deepEqual(recordsOf(mock.calls[0]), [
    {
      op: "replace",
      type: "mail",
      id: "m",
      tenant: "default",
      pool: "mail",
      priority: 2,
      timeout: "90000ms",
      retry: { maxAttempts: 5, backoff: "300000ms" },
      delay: "1100ms",
      after: ["a", { id: "b", orderingKey: "k" }],
      payload: "hello",
    },
  ]);
});

test("a submit that gets no answer goes to the next instance with the same id", async (t) => {
  const { mock } = await setUp(t, ["hang-up", [503, { detail: "Kafka is away" }]]);
  const client = new Client({ url: [mock.url, await mock.listen(t)] });

  const { id } = await client.submit(note, "once");

  assert.deepEqual(
    mock.calls.map((call) => recordsOf(call)[0]?.id),
    [id, id, id],
  );
  assert.notEqual(mock.calls[0]?.headers.host, mock.calls[1]?.headers.host);
});

test("a refusal has the service's status and detail, and is not repeated", async (t) => {
  const { mock, client } = await setUp(t, [[400, { detail: "priority is too high" }]]);

  await assert.rejects(client.submitMany([note.with("a"), note.with("b")]), {
    name: "SchedulerError",
    status: 400,
    detail: "priority is too high",
  });
  assert.equal(mock.calls.length, 1);
});

test("a URL's password is sent as basic authentication, and kept out of errors", async (t) => {
  const { mock } = await setUp(t, ["hang-up"]);
  const url = `${mock.url.replace("//", "//ops:p%40ss@")}/base/`;

  await assert.rejects(new Client({ url, token: "", retryFor: 0 }).task("a").get(), {
    status: 0,
    message: `no answer from ${mock.url}/base: socket hang up`,
  });
  assert.equal(mock.calls[0]?.headers.authorization, `Basic ${btoa("ops:p@ss")}`);
  assert.equal(mock.calls[0].path, "/base/v1/tasks/a");
});

test("an invalid payload or duration is refused before anything is sent", async (t) => {
  const { mock, client } = await setUp(t);
  const dated = task("dated", { schema: z.object({ at: z.date() }) });

  // A worker would get this date as a string, which the schema does not allow.
  await assert.rejects(client.submit(dated, { at: new Date() }), /invalid: at: /);
  for (const delay of ["60", "soon", "", "1h 5", -1, NaN]) {
    await assert.rejects(client.submit(note, "a", { delay }), /delay must be/);
  }
  assert.equal(mock.calls.length, 0);
});

test("many tasks are sent in order, within the limits of count and size", async (t) => {
  const { mock, client } = await setUp(t);
  setDefaultClient(client);
  t.after(() => setDefaultClient(undefined));
  const payloads = Array.from({ length: 10_012 }, (_, n) => (n < 10_002 ? "" : "é".repeat(4e5)));

  const handles = await note.submitMany(payloads);

  const sent = mock.calls.map(recordsOf);
  assert.deepEqual(
    sent.map((records) => records.length),
    [10_000, 7, 5],
  );
  assert.deepEqual(
    sent.flat().map((record) => record.id),
    handles.map((handle) => handle.id),
  );
});

for (const refusal of [[413, "<html>"], [400, ""], "hang-up"] satisfies Answer[]) {
  test(`a batch is split for a proxy that answers ${String(refusal)}`, async (t) => {
    const { mock, client } = await setUp(t);
    mock.intercept = (call) => (call.text.length > 40_000 ? refusal : undefined);
    const ids = Array.from({ length: 20 }, (_, n) => `n${n}`);

    await client.submitMany(ids.map((id) => note.with("x".repeat(9_000), { id })));

    const passed = mock.calls.filter((call) => call.text.length <= 40_000).flatMap(recordsOf);
    assert.deepEqual(
      passed.map((record) => record.id),
      ids,
    );
  });
}

test("a single task that a proxy refuses is an error that says so", async (t) => {
  const { client } = await setUp(t, [[413, "<html>"]]);

  await assert.rejects(client.submit(note, "a"), /a proxy refuses a request of this size/);
});

test("a handle names its task whatever the id, in each call", async (t) => {
  const ok: Answer = [200, { state: "ready" }];
  const { mock, client } = await setUp(t, [undefined, ok, ok, ok], { tenant: "acme" });
  const handle = client.task({ id: "a/b ?", orderingKey: "k&1" });

  assert.equal(await handle.get(), undefined);
  await handle.cancel();
  await handle.retry({ fresh: true });
  await client.task({ id: "..", orderingKey: null }).why();
  await handle.signal("go", 10n ** 20n);

  const query = { tenant: "acme", orderingKey: "k&1" };
  assert.deepEqual(
    mock.calls.slice(0, 4).map((call) => [call.method, call.path, call.query]),
    [
      ["GET", "/v1/tasks/a%2Fb%20%3F", query],
      ["DELETE", "/v1/tasks/a%2Fb%20%3F", query],
      ["POST", "/v1/tasks/a%2Fb%20%3F/retry", { ...query, fresh: "true" }],
      ["GET", "/v1/tasks/%2E%2E/why", { tenant: "acme", orderingKey: "" }],
    ],
  );
  assert.deepEqual(recordsOf(mock.calls[4]), [
    { op: "signal", id: "a/b ?", ...query, signal: "go", payload: 1e20 },
  ]);
});

test("result waits through open states, and rejects unless it has a whole result", async (t) => {
  const { client } = await setUp(t, [
    [200, { state: "running" }],
    [200, '{"state":"succeeded","result":12345678901234567890}'],
    [200, { state: "dead", error: "no card" }],
    [200, { state: "ready" }],
    [200, { state: "succeeded", result: "xx… [cut: truncated from 70000 bytes]" }],
  ]);
  const handle = client.task("a");

  assert.equal(await handle.result(), 12345678901234567890n);
  await assert.rejects(handle.result(), { name: "NoResultError", message: /is dead: no card/ });
  await assert.rejects(handle.result({ atMost: 0 }), /still ready/);
  await assert.rejects(handle.result(), /not kept whole/);
});

test("a wait ends when its signal aborts, and open waits hold up no other call", async (t) => {
  const { mock, client } = await setUp(t);
  mock.intercept = (call) => (call.query.wait ? "hang" : undefined);
  const controllers = Array.from({ length: 70 }, () => new AbortController());
  const waits = controllers.map(({ signal }) => client.task("a").wait({ abortSignal: signal }));
  await until(() => mock.calls.length === 70);

  await client.submit(note, "passes");
  for (const controller of controllers) controller.abort(new Error("enough"));

  await Promise.all(waits.map((wait) => assert.rejects(wait, /enough/)));
});

test("a list goes through empty pages to the end", async (t) => {
  const { mock, client } = await setUp(t, [
    [200, { tasks: [{ id: "a" }], cursor: "1" }],
    [200, { tasks: [], cursor: "2" }],
    [200, { tasks: [{ id: "b" }], cursor: null }],
  ]);

  const tasks = await collect(client.list({ state: ["dead", "expired"], type: note }));

  assert.deepEqual(tasks, [{ id: "a" }, { id: "b" }]);
  const query = { state: "dead,expired", type: "note", limit: "1000", cursor: "2" };
  assert.deepEqual(mock.calls[2]?.query, query);
});

test("a bulk action follows its cursor, and stays within what was meant", async (t) => {
  const { mock, client } = await setUp(t, [
    [200, { count: 10_000, cursor: "c" }],
    [200, { count: 5, cursor: null }],
  ]);

  assert.equal(await client.forTenant("acme").bulk("retry", { state: "dead" }), 10_005);

  const filter = { state: "dead", tenant: "acme" };
  assert.deepEqual(recordsOf(mock.calls[1]), { action: "retry", filter, cursor: "c" });
  await assert.rejects(client.bulk("cancel", { pool: undefined }), /pool is undefined/);
  await assert.rejects(client.bulk("cancel", { pool: null as never }), /pool is null/);
});

test("a schedule is saved in its task's tenant, and a repeated run names one time", async (t) => {
  const { mock, client } = await setUp(t, [[200, {}], "hang-up", [200, { run: "daily@now" }]]);

  await client.schedules.put("daily", { every: "1d" }, note.with("hi", { tenant: "acme" }));
  const run = await client.schedules.run("daily");
  await client.schedules.delete("unknown");

  const [put, first, second] = mock.calls;
  assert.deepEqual(put?.query, { tenant: "acme" });
  assert.deepEqual(recordsOf(put), { every: "86400000ms", task: { type: "note", payload: "hi" } });
  assert.ok(first?.query.at);
  assert.equal(second?.query.at, first.query.at);
  assert.equal(run.id, "daily@now");
});

test("the time for which a wait was held does not count against its retries", async (t) => {
  const { mock, client } = await setUp(t);
  const realNow = performance.now.bind(performance);
  let skippedMs = 0;
  t.mock.method(performance, "now", () => realNow() + skippedMs);
  mock.intercept = () => {
    if (skippedMs > 0) return [200, { state: "succeeded", result: 1 }];
    skippedMs = 35_000;
    return "hang-up";
  };

  assert.equal(await client.task("a").result(), 1);
});

test("calls that queue for a frozen instance move on with the first that times out", async (t) => {
  const [frozen, healthy] = [await MockService.start(t), await MockService.start(t)];
  frozen.intercept = () => "hang";
  const client = new Client({ url: [frozen.url, healthy.url], token: "", retryFor: "10m" });
  const timers = t.mock.method(globalThis, "setTimeout");
  const calls = Array.from({ length: 100 }, () => client.task("a").get());
  await until(() => frozen.calls.length >= 64);

  const timeOuts = timers.mock.calls.filter((call) => call.arguments[1] === 10_000);
  for (const {
    arguments: [timeOut],
  } of timeOuts)
    timeOut();

  await Promise.all(calls);
  assert.equal(frozen.calls.length, 64);
});
