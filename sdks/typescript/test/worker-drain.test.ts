import assert from "node:assert/strict";
import { test } from "node:test";
import { task, type Worker } from "scheduler-sdk";
import { MockService } from "./support/mock-service.js";
import { aborted, gate, until } from "./support/until.js";
import { spawnWorker, startWorker } from "./support/workers.js";

for (const signal of ["SIGTERM", "SIGINT"] as const) {
  test(`on ${signal}, polls go on until the work is reported, and then comes a goodbye`, async (t) => {
    const mock = await MockService.start(t);
    const token = mock.give("hold");
    const { child, printed, release, exitCode } = spawnWorker(t, mock);
    await printed("holding");

    child.kill(signal);

    await mock.nextPoll((poll) => poll.slots === 0);
    mock.give("quick");
    assert.deepEqual((await mock.nextPoll()).running, [token]);
    release();
    assert.equal(await exitCode, 0);
    assert.deepEqual(mock.results, [{ token, outcome: "succeeded", result: "held" }]);
    assert.deepEqual([mock.polls.at(-1)?.leaving, mock.polls.at(-1)?.running], [true, []]);
  });
}

test("a later second signal aborts the handlers", async (t) => {
  const mock = await MockService.start(t);
  const token = mock.give("hold");
  const { child, printed } = spawnWorker(t, mock);
  await printed("holding");

  await until(() => (child.kill("SIGINT"), mock.results.length > 0));

  assert.equal((await mock.endOf(token)).outcome, "released");
});

test("after the drain's timeout, tasks are handed back even if a handler goes on", async (t) => {
  const mock = await MockService.start(t);
  const tasks = [
    task("heed", (ctx) => aborted(ctx.abortSignal)),
    task("deaf", () => gate().opened),
  ];
  const { worker, log } = await startWorker(t, mock, tasks, { slots: 2, drainTimeout: 10 });
  mock.give("heed");
  mock.give("deaf");
  await until(() => worker.health().busySlots === 2);

  await worker.stop();

  assert.deepEqual(
    mock.results.map((result) => result.outcome),
    ["released", "released"],
  );
  assert.ok(log.some((line) => line.includes("ignore their abort signal")));
});

test("with the service away, a drain ends and says what is unreported", async (t) => {
  const mock = await MockService.start(t);
  const { opened, open } = gate();
  const { worker, log } = await startWorker(t, mock, [task("a", () => opened)], { retryFor: 0 });
  mock.give("a");
  await until(() => worker.health().busySlots === 1);
  mock.intercept = () => "hang-up";

  open();
  await worker.stop();

  assert.equal(worker.health().state, "stopped");
  assert.ok(log.some((line) => line.includes("Leaving 1 attempts unreported")));
});

test("a handler can still submit while its worker drains", async (t) => {
  const mock = await MockService.start(t);
  const { opened, open } = gate();
  const first = task("first", async () => {
    await opened;
    return (await task("next").submit(null, { id: "follow-up" })).id;
  });
  const { worker } = await startWorker(t, mock, [first]);
  mock.give("first");
  await until(() => worker.health().busySlots === 1);

  const stopped = worker.stop();
  await mock.nextPoll((poll) => poll.slots === 0);
  open();
  await stopped;

  assert.equal(mock.results[0]?.result, "follow-up");
});

test("a worker that the service retires drains and ends", async (t) => {
  const mock = await MockService.start(t);
  const { worker } = await startWorker(t, mock, [task("a", () => 1)]);

  mock.retire();

  await worker.ended;
  assert.equal(mock.polls.at(-1)?.leaving, true);
});

test("a handler may stop its own worker", async (t) => {
  const mock = await MockService.start(t);
  const last = task("last", () => worker.stop());
  const worker: Worker = (await startWorker(t, mock, [last])).worker;

  mock.give("last");

  await worker.ended;
  assert.equal(mock.results[0]?.outcome, "succeeded");
});
