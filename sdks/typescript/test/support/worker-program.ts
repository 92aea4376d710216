// The worker that tests run as a process. A byte on standard input ends a `block` or `hold` task.
import cluster from "node:cluster";
import { once } from "node:events";
import { readSync, writeSync } from "node:fs";
import { task, Worker } from "scheduler-sdk";

const quick = task("quick", () => "done");

const block = task("block", () => {
  writeSync(1, "blocking\n");
  readSync(0, Buffer.alloc(1));
  return "unblocked";
});

const hold = task("hold", async ({ abortSignal }) => {
  writeSync(1, "holding\n");
  try {
    await once(process.stdin, "data", { signal: abortSignal });
  } finally {
    process.stdin.destroy();
  }
  return "held";
});

if (process.env.FORKS && cluster.isPrimary) {
  cluster.fork();
  cluster.fork();
} else {
  const worker = new Worker({ tasks: [quick, block, hold], slots: 4, name: "shared" });
  worker.run().then(
    () => writeSync(1, "drained\n"),
    () => (process.exitCode = 1),
  );
}
