// The polling thread starts here. If anything in it throws, it ends, and the worker has failed.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { ThreadSettings, ToPoller } from "../worker/messages.js";
import { Lifecycle } from "./lifecycle.js";

// The application may have told Node to let rejections pass, but half a worker must not linger.
process.on("unhandledRejection", (error) => {
  throw error;
});

const port = parentPort as MessagePort;
const lifecycle = new Lifecycle(workerData as ThreadSettings, (message) =>
  port.postMessage(message),
);
port.on("message", (message: ToPoller) => lifecycle.receive(message));
lifecycle.start();
