// The peer of the benchmark's row typescriptWorker: `fill PORT COUNT`, or `work PORT`.
import { randomBytes } from "node:crypto";
import process from "node:process";
import { Queue, Worker } from "bullmq";

const [action, port, count] = process.argv.slice(2);
const connection = { host: "127.0.0.1", port: Number(port) };
const BATCH = 1000;

if (action === "fill") {
  const queue = new Queue("bench", { connection });
  const job = () => ({ name: "empty", data: randomBytes(150).toString("base64") });
  for (let added = 0; added < Number(count); added += BATCH) {
    await queue.addBulk(Array.from({ length: BATCH }, job));
  }
  await queue.close();
} else {
  new Worker("bench", async () => {}, { connection, concurrency: 50 });
}
