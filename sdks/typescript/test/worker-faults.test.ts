import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, task } from "scheduler-sdk";
import { generate } from "selfsigned";
import { MockService } from "./support/mock-service.js";
import { aborted, gate, until } from "./support/until.js";
import { startWorker } from "./support/workers.js";

const text = task("text", (_ctx, length: number) => "x".repeat(length));
const wait = task("wait", ({ abortSignal }) => aborted(abortSignal));

test("a worker moves from a frozen instance to the next, and keeps its attempt", async (t) => {
  const mock = await MockService.start(t);
  mock.lease = "4s";
  const { opened, open } = gate();
  const url = `${mock.url}, ${await mock.listen(t)}`;
  const { worker } = await startWorker(t, mock, [task("long", () => opened)], { url });
  const token = mock.give("long");
  await until(() => worker.health().busySlots === 1);

  const frozen = new URL(mock.url).host;
  mock.intercept = (call) => (call.headers.host === frozen ? "hang" : undefined);

  await until(() => mock.calls.at(-1)?.headers.host !== frozen);
  assert.deepEqual((await mock.nextPoll()).running, [token]);
  open();
  assert.equal((await mock.endOf(token)).outcome, "succeeded");
});

test("a worker starts while the service is away, and reports when that is back", async (t) => {
  const mock = await MockService.start(t);
  mock.intercept = () => "hang-up";
  const { worker, log } = await startWorker(t, mock, [text]);
  assert.equal(worker.health().connected, false);
  mock.intercept = (call) => (call.path === "/v1/results" ? [200, "<html>"] : undefined);
  const token = mock.give("text", "2");
  await until(() => log.some((line) => line.startsWith("Reporting results failed")));

  mock.intercept = () => undefined;

  assert.equal((await mock.endOf(token)).result, "xx");
});

test("results pass a request that hangs", async (t) => {
  const mock = await MockService.start(t);
  // The hanging result is given up when the worker stops.
  await startWorker(t, mock, [text], { slots: 2, retryFor: 0 });
  const stuck = `{"token":"${mock.give("text", "1")}"`;
  mock.intercept = (call) => (call.text.includes(stuck) ? "hang" : undefined);
  await until(() => mock.calls.some((call) => call.text.includes(stuck)));

  assert.equal((await mock.endOf(mock.give("text", "2"))).result, "xx");
  assert.equal(mock.results.length, 1);
});

for (const status of [413, 400]) {
  test(`results that a proxy refuses with ${status} are split, and cut only if alone`, async (t) => {
    const mock = await MockService.start(t);
    mock.intercept = (call) => (call.text.length > 3_000 ? [status, "<html>"] : undefined);
    const tokens = Array.from({ length: 12 }, () => mock.give("text", "1000"));
    const large = mock.give("text", "100000");
    await startWorker(t, mock, [text], { slots: 13 });

    for (const token of tokens) assert.equal((await mock.endOf(token)).result, "x".repeat(1_000));
    const { result } = await mock.endOf(large);
    assert.match(
      String(result),
      /^x{1000,}… \[cut: truncated from 100000 bytes, to pass a proxy]$/,
    );
  });
}

test("a refusal of every request costs no result its end", async (t) => {
  const mock = await MockService.start(t);
  mock.intercept = (call) => (call.path === "/v1/results" ? [400, ""] : undefined);
  const { log } = await startWorker(t, mock, [text]);
  const token = mock.give("text", "5000");
  await until(() => log.some((line) => line.startsWith("Reporting results failed")));

  mock.intercept = () => undefined;

  assert.equal((await mock.endOf(token)).result, "x".repeat(5_000));
});

test("children that a proxy refuses make the task dead, with the cause", async (t) => {
  const mock = await MockService.start(t);
  mock.intercept = (call) => (call.text.length > 3_000 ? [413, ""] : undefined);
  const parent = task("parent", (ctx) => ctx.map("parts", text, Array<number>(500).fill(1)));
  await startWorker(t, mock, [parent]);

  const { outcome, error } = await mock.endOf(mock.give("parent"));

  assert.equal(outcome, "fatal");
  assert.match(error ?? "", /its wait were refused/);
});

test("a worker whose polls are too large for a proxy holds fewer attempts", async (t) => {
  const mock = await MockService.start(t);
  mock.lease = "1s";
  mock.intercept = (call) =>
    call.path.endsWith("/poll") && call.text.split("token-").length > 5 ? [413, ""] : undefined;
  const tokens = Array.from({ length: 8 }, () => mock.give("wait"));
  await startWorker(t, mock, [wait], { slots: 8, drainTimeout: 0 });

  const poll = await until(() => mock.polls.find((each) => each.slots === 4));

  assert.deepEqual(poll.running, tokens.slice(0, 4));
  assert.ok(mock.results.every((result) => result.outcome === "released"));
});

test("only a worker with stopWhenCutOff stops its handlers when the service is silent", async (t) => {
  const [careful, patient] = [await MockService.start(t), await MockService.start(t)];
  const start = async (mock: MockService, stopWhenCutOff: boolean) => {
    const { worker } = await startWorker(t, mock, [wait], { stopWhenCutOff, drainTimeout: 0 });
    const token = mock.give("wait");
    await until(() => worker.health().busySlots === 1);
    mock.lease = "1s";
    await mock.nextPoll((poll) => poll.wait === "200ms");
    mock.intercept = () => "hang-up";
    return { worker, token };
  };
  const workingOn = await start(patient, false);
  const { worker, token } = await start(careful, true);

  await until(() => worker.health().busySlots === 0);

  assert.equal(workingOn.worker.health().busySlots, 1);
  careful.intercept = () => undefined;
  const error = "the worker was cut off from the service";
  assert.deepEqual(await careful.endOf(token), { token, outcome: "released", error });
});

test("an own authority is trusted only when it is given", async (t) => {
  const pems = await generate([{ name: "commonName", value: "test" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }],
  });
  const mock = await MockService.start(t, { key: pems.private, cert: pems.cert });
  const tls = { ca: Buffer.from(pems.cert) };
  await assert.rejects(new Client({ url: mock.url, retryFor: 0 }).submit(text, 1), /certificate/);

  await startWorker(t, mock, [text], { tls });

  assert.equal((await mock.endOf(mock.give("text", "1"))).result, "x");
  assert.equal(await new Client({ url: mock.url, tls }).task("none").get(), undefined);
});
