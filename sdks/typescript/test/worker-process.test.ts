import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { MockService } from "./support/mock-service.js";
import { until } from "./support/until.js";
import { spawnWorker, WORKER_PROGRAM } from "./support/workers.js";

test("polling goes on while a handler blocks the event loop for longer than the lease", async (t) => {
  const mock = await MockService.start(t);
  mock.lease = "500ms";
  const [before, token] = [mock.give("quick"), mock.give("block")];
  const { printed, release } = spawnWorker(t, mock);
  await printed("blocking");
  const from = mock.polls.length;

  // Each is held for a fifth of the lease.
  await until(() => mock.polls.length > from + 10);

  assert.ok(mock.polls.slice(from + 1).every((poll) => poll.running.includes(token)));
  assert.equal((await mock.endOf(before)).result, "done");
  release();
  assert.equal((await mock.endOf(token)).result, "unblocked");
});

test("tasks behind a blocked event loop are handed back, and no more are taken", async (t) => {
  const mock = await MockService.start(t);
  mock.give("block");
  const behind = mock.give("quick");
  const { printed, release } = spawnWorker(t, mock);
  await printed("blocking");

  assert.equal((await mock.endOf(behind)).outcome, "released");

  const later = mock.give("quick");
  assert.equal((await mock.nextPoll()).slots, 1);
  assert.equal(mock.queue.length, 1);
  release();
  assert.equal((await mock.endOf(later)).result, "done");
  assert.equal(mock.results.filter((result) => result.token === behind).length, 1);
});

test("tasks that were taken ahead are handed back from behind a blocked event loop", async (t) => {
  const mock = await MockService.start(t);
  mock.elastic = true;
  const { printed } = spawnWorker(t, mock);
  let ahead: string[] = [];
  // Short tasks flow until a poll has room for the blocking one, and for more than the slots.
  mock.intercept = ({ path, text }) => {
    if (!path.endsWith("/poll") || ahead.length > 0) return undefined;
    mock.queue.length = 0;
    if (text.includes('"ahead":32')) {
      mock.give("block");
      ahead = Array.from({ length: 8 }, () => mock.give("quick"));
    } else {
      for (let count = 0; count < 4; count++) mock.give("quick");
    }
    return undefined;
  };
  // On a crowded machine the blocking task may itself be handed back, and then all begins anew.
  mock.statusOf = ({ token, outcome }) => {
    const blocking = `token-${Number(ahead[0]?.slice("token-".length)) - 1}`;
    if (token === blocking && outcome === "released") ahead = [];
    return "accepted";
  };

  await printed("blocking");

  for (const token of ahead) assert.equal((await mock.endOf(token)).outcome, "released");
  assert.equal((await mock.nextPoll()).ahead, undefined);
});

test("each process of a cluster has a worker name of its own", async (t) => {
  const mock = await MockService.start(t);
  // The forks end by themselves when the primary is killed.
  spawnWorker(t, mock, { FORKS: "2" });

  const names = await until(() => {
    const seen = [...new Set(mock.polls.map((poll) => poll.worker))];
    return seen.length === 2 && seen;
  });

  const processIds = names.map((name) => /^shared-(\d+)-[0-9a-f]{8}$/.exec(name)?.[1]);
  assert.equal(new Set(processIds.filter(Boolean)).size, 2);
});

for (const format of ["esm", "cjs"] as const) {
  test(`a worker runs when it is bundled into one minified ${format} file`, async (t) => {
    const mock = await MockService.start(t);
    const folder = mkdtempSync(join(tmpdir(), "bundle-"));
    t.after(() => rmSync(folder, { recursive: true }));
    const outfile = join(folder, format === "esm" ? "app.mjs" : "app.cjs");
    const entryPoints = [WORKER_PROGRAM];
    await build({ entryPoints, outfile, format, bundle: true, minify: true, platform: "node" });

    spawnWorker(t, mock, {}, outfile);

    assert.equal((await mock.endOf(mock.give("quick"))).result, "done");
  });
}

test("what NODE_OPTIONS preloads stays out of the polling thread", async (t) => {
  const mock = await MockService.start(t);
  const folder = mkdtempSync(join(tmpdir(), "preload-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const preload = join(folder, "preload.cjs");
  // Only a process's main thread may do this.
  writeFileSync(preload, 'process.chdir(".");');

  spawnWorker(t, mock, { NODE_OPTIONS: `--require ${JSON.stringify(preload)}` });

  assert.equal((await mock.endOf(mock.give("quick"))).result, "done");
});
