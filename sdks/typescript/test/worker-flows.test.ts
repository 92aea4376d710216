import assert from "node:assert/strict";
import { test } from "node:test";
import { task } from "scheduler-sdk";
import { type Call, MockService } from "./support/mock-service.js";
import { gate, until } from "./support/until.js";
import { startWorker } from "./support/workers.js";

const part = task<number, number>("part", { retry: { maxAttempts: 2 } });

test("a step is stored before the handler goes on, and a replay gives the same value", async (t) => {
  const mock = await MockService.start(t);
  const seen: unknown[] = [];
  const flow = task("flow", async ({ step }) => {
    const value = await step("when", () => ({ at: new Date(0), gone: undefined }));
    seen.push([value, mock.results.length]);
  });
  await startWorker(t, mock, [flow]);
  const stored = { at: "1970-01-01T00:00:00.000Z" };

  await mock.endOf(mock.give("flow"));
  await mock.endOf(mock.give("flow", "null", { steps: mock.results[0]?.steps }));

  assert.deepEqual(seen, [
    [stored, 1],
    [stored, 2],
  ]);
  assert.deepEqual(
    mock.results.map((result) => result.outcome),
    ["running", "succeeded", "succeeded"],
  );
});

test("steps that the service could not take go with the result", async (t) => {
  const mock = await MockService.start(t);
  mock.statusOf = ({ outcome }) => (outcome === "running" ? "unavailable" : "accepted");
  const flow = task("flow", async ({ step, progress }) => {
    await step("a", () => 1);
    await step("b", () => 2);
    progress("most");
    throw new Error("not yet");
  });
  await startWorker(t, mock, [flow]);

  const { steps, progress } = await mock.endOf(mock.give("flow"));

  assert.deepEqual([steps, progress], [{ a: 1, b: 2 }, "most"]);
});

test("a cancel ends the wait for a step's report, and the step is kept", async (t) => {
  const mock = await MockService.start(t);
  const isStepReport = (call: Call) => call.text.includes('"outcome":"running"');
  mock.intercept = (call) => (isStepReport(call) ? "hang" : undefined);
  const flow = task("flow", async ({ step }) => {
    for (const name of ["a", "b"]) await step(name, () => name);
  });
  await startWorker(t, mock, [flow]);
  const token = mock.give("flow");
  await until(() => mock.calls.some(isStepReport));

  mock.cancel(token);

  const { outcome, steps } = await mock.endOf(token);
  assert.deepEqual([outcome, steps], ["failed", { a: "a" }]);
});

test("no further step runs once the service calls the attempt stale", async (t) => {
  const mock = await MockService.start(t);
  mock.statusOf = () => "stale";
  const ran: string[] = [];
  const flow = task("flow", async ({ step }) => {
    for (const name of ["a", "b"]) await step(name, () => ran.push(name));
  });
  await startWorker(t, mock, [flow]);

  await mock.endOf(mock.give("flow"));

  assert.deepEqual(ran, ["a"]);
});

test("a step that a proxy refuses makes the task dead", async (t) => {
  const mock = await MockService.start(t);
  mock.intercept = (call) => (call.text.length > 2_000 ? [413, ""] : undefined);
  await startWorker(t, mock, [task("flow", ({ step }) => step("big", () => "x".repeat(3_000)))]);

  const { outcome, error } = await mock.endOf(mock.give("flow"));

  assert.equal(outcome, "fatal");
  assert.match(error ?? "", /step "big" is refused/);
});

test("only the latest progress is sent, while the handler runs", async (t) => {
  const mock = await MockService.start(t);
  const { opened, open } = gate();
  const flow = task("flow", async ({ progress }) => {
    for (let done = 1; done <= 100; done++) progress({ done });
    await opened;
  });
  await startWorker(t, mock, [flow]);
  const token = mock.give("flow");

  await until(() => mock.results.length > 0);

  assert.deepEqual(mock.results, [{ token, outcome: "running", progress: { done: 100 } }]);
  open();
});

test("children go in a wait with their type's defaults, and no id or pool", async (t) => {
  const mock = await MockService.start(t);
  await startWorker(t, mock, [
    task("flow", (ctx) => ctx.map("parts", part, [7], { atMost: "1s" })),
  ]);

  const { outcome, wait } = await mock.endOf(mock.give("flow"));

  assert.equal(outcome, "suspended");
  const children = [{ type: "part", retry: { maxAttempts: 2 }, payload: 7 }];
  assert.deepEqual(wait, { step: "parts", children, for: "1000ms" });
});

test("children's results are fetched a page at a time, in the attempt's name", async (t) => {
  const mock = await MockService.start(t);
  const pages = () => mock.calls.filter((call) => call.path.endsWith("/inputs"));
  mock.intercept = ({ path, query }) => {
    if (!path.endsWith("/inputs")) return undefined;
    const page = Number(query.cursor ?? 0);
    const inputs = page === 1 ? [] : [{ id: "c", state: "succeeded", result: page }];
    return [200, { inputs, cursor: String(page + 1) }];
  };
  const flow = task("flow", async (ctx) => {
    const parts = await ctx.map("parts", part, []);
    const fetched = [pages().length];
    for await (const result of parts.results()) {
      fetched.push(pages().length);
      if (result === 2) break;
    }
    return fetched;
  });
  await startWorker(t, mock, [flow]);
  const token = mock.give("flow", "null", { steps: { parts: { by: "tasks", failed: 0 } } });

  assert.deepEqual((await mock.endOf(token)).result, [0, 1, 3]);
  assert.ok(pages().every((call) => call.headers["scheduler-attempt"] === token));
});

test("a step that the handler has gone on from outlasts a refusal of its resend", async (t) => {
  const mock = await MockService.start(t);
  let stepReports = 0;
  mock.intercept = (call) => {
    if (!call.text.includes('"outcome":"running"')) return undefined;
    return ++stepReports === 1 ? [503, ""] : [400, ""];
  };
  const { opened, open } = gate();
  const flow = task("flow", async ({ step, sleep }) => {
    await step("charge", () => 1);
    await opened;
    await sleep("nap", 1);
  });
  const { log } = await startWorker(t, mock, [flow]);
  const token = mock.give("flow");
  await until(() => log.some((line) => line.includes("are refused")));

  open();

  assert.deepEqual((await mock.endOf(token)).steps, { charge: 1 });
});
