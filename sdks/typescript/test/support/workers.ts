import { spawn } from "node:child_process";
import { once } from "node:events";
import type { TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { type Runnable, Worker, type WorkerOptions } from "scheduler-sdk";
import type { MockService } from "./mock-service.js";
import { until } from "./until.js";

/** A worker that is not started yet, with what it logs. It is stopped when the test ends. */
export function workerOf(
  t: TestContext,
  mock: MockService,
  tasks: Runnable[],
  options: Partial<WorkerOptions> = {},
) {
  const log: string[] = [];
  const note = (message: string) => void log.push(message);
  const logger = { info: note, warn: note, error: note };
  const worker = new Worker({ url: mock.url, token: "", tasks, logger, ...options });
  t.after(() => worker.stop());
  return { worker, log };
}

export async function startWorker(...given: Parameters<typeof workerOf>) {
  const made = workerOf(...given);
  await made.worker.start();
  return made;
}

export const WORKER_PROGRAM = fileURLToPath(new URL("worker-program.js", import.meta.url));

/** Runs a worker in a process of its own, for tests of signals and of a blocked event loop. */
export function spawnWorker(
  t: TestContext,
  mock: MockService,
  env: Record<string, string> = {},
  program = WORKER_PROGRAM,
) {
  const child = spawn(process.execPath, [program], { env: { SCHEDULER_URL: mock.url, ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => (output += chunk.toString()));
  }
  t.after(() => child.kill("SIGKILL"));
  return {
    child,
    exitCode: once(child, "close").then(([code]) => code as number | null),
    printed: (text: string) => until(() => output.includes(text)),
    /** Ends a `block` or `hold` task. */
    release: () => child.stdin.write("x"),
  };
}
