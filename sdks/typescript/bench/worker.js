// Our side of the benchmark's row typescriptWorker.
import { Worker, task } from "scheduler-sdk";

await new Worker({ tasks: [task("empty", () => {})], pool: "sdk", slots: 50 }).run();
