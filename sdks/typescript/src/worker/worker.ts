import { Worker as Thread } from "node:worker_threads";
import { currentAttempt } from "../ambient.js";
import { messageOf, SchedulerError } from "../errors.js";
import { guarded, standardError } from "../logger.js";
import { byName } from "../task-type.js";
import type { ThreadSettings, ToHandlers, ToPoller } from "./messages.js";
import { settingsOf, type WorkerOptions } from "./options.js";
import { ServiceHost } from "./service-host.js";
import { Slots } from "./slots.js";
import threadSource from "./thread-source.js";

export interface WorkerHealth {
  /** A worker that has `failed` or `stopped` never runs again. */
  state: "new" | "running" | "draining" | "stopped" | "failed";
  /** Whether it is running or draining. It stays so while the service is away. */
  alive: boolean;
  /** Whether the service answers its polls. */
  connected: boolean;
  /** How many handlers are running. */
  busySlots: number;
  /** Why it has failed, or is not connected. */
  problem: string | undefined;
}

const SIGNALS = ["SIGTERM", "SIGINT"] as const;
/** npm and other launchers pass on a Ctrl-C that the process has had already. */
const SAME_SIGNAL_MS = 1_000;

/**
 * Runs the tasks of one pool. It takes none before `run` or `start`, and keeps working while the
 * service is away. It ends by draining: it takes no new tasks, and finishes and reports its own.
 */
export class Worker {
  /** Its name in the roster and in tasks' histories. No other worker has it. */
  readonly name: string;
  /** Resolves when the worker has drained. Rejects if it was refused, or has died. */
  readonly ended: Promise<void>;

  readonly #settings: ThreadSettings;
  readonly #host: ServiceHost;
  readonly #slots: Slots;
  readonly #firstContact = settleable();
  readonly #end = settleable();
  #thread: Thread | undefined;
  #state: WorkerHealth["state"] = "new";
  #connected = false;
  #problem: string | undefined;

  constructor(options: WorkerOptions) {
    this.#settings = settingsOf(options);
    const { name, connection, slots } = this.#settings;
    this.name = name;
    this.ended = this.#end.promise;
    const logger = options.logger ? guarded(options.logger) : standardError;
    this.#host = new ServiceHost(connection, logger, options.tracing);
    const types = byName(options.tasks);
    const post = (message: ToPoller) => this.#post(message);
    this.#slots = new Slots(slots, types, this.#host, options.onAttemptEnd, post);
  }

  /**
   * Works until SIGTERM or SIGINT, or until it is stopped or retired, and resolves after the
   * drain. A second signal aborts the handlers.
   */
  async run(): Promise<void> {
    let firstMs: number | undefined;
    const onSignal = () => {
      firstMs ??= performance.now();
      this.#drain(performance.now() - firstMs > SAME_SIGNAL_MS);
    };
    for (const signal of SIGNALS) process.on(signal, onSignal);
    try {
      await this.start();
      await this.ended;
    } finally {
      for (const signal of SIGNALS) process.off(signal, onSignal);
    }
  }

  /**
   * Starts it within an application that handles signals itself, and calls `stop`. It resolves
   * after the first poll, also if the service is away, and rejects if the service refuses it.
   */
  async start(): Promise<this> {
    if (this.#state !== "new")
      throw new Error(`the worker is ${this.#state}, and starts only once`);
    // The application's loaders and flags are of no use to the thread, and some would break it.
    const env = { ...process.env, NODE_OPTIONS: "" };
    const options = { eval: true, execArgv: [], env, workerData: this.#settings };
    this.#thread = new Thread(threadSource, options)
      .on("message", (message: ToHandlers) => this.#receive(message))
      .on("error", (error) => this.#finish(error))
      .on("exit", () => this.#finish(new Error("the polling thread has exited")));
    this.#state = "running";
    await this.#firstContact.promise;
    return this;
  }

  /** Drains it, and resolves when it has ended. Within one of its handlers, it does not wait. */
  async stop(): Promise<void> {
    if (this.#state === "new") this.#finish(undefined);
    this.#drain(false);
    if (currentAttempt.getStore()?.host !== this.#host) await this.ended.catch(() => undefined);
  }

  health(): WorkerHealth {
    return {
      state: this.#state,
      alive: this.#state === "running" || this.#state === "draining",
      connected: this.#connected,
      busySlots: this.#slots.busy,
      problem: this.#problem,
    };
  }

  #drain(atOnce: boolean): void {
    if (this.#state === "running") this.#state = "draining";
    this.#post({ kind: "drain", atOnce });
  }

  #post(message: ToPoller): void {
    this.#thread?.postMessage(message);
  }

  #receive(message: ToHandlers): void {
    if (!this.#thread) return;
    switch (message.kind) {
      case "tasks":
        this.#slots.add(message.reply, message.claims);
        break;
      case "stop":
        this.#slots.stop(message.tokens, message.reason);
        break;
      case "ask-for-room":
        this.#slots.tellOfRoom();
        break;
      case "contact":
        this.#connected = message.problem === undefined;
        this.#problem = message.problem;
        this.#firstContact.resolve();
        break;
      case "draining":
        this.#state = "draining";
        break;
      case "log":
        this.#host.logger[message.level](message.message);
        break;
      case "ended": {
        const { refusal } = message;
        this.#finish(refusal && new SchedulerError(refusal.status, refusal.detail));
      }
    }
  }

  #finish(failure: Error | undefined): void {
    if (this.#state === "stopped" || this.#state === "failed") return;
    this.#state = failure ? "failed" : "stopped";
    this.#connected = false;
    this.#problem = failure && messageOf(failure);
    void this.#thread?.terminate();
    this.#thread = undefined;
    this.#slots.abandon("the worker has ended");
    for (const outcome of [this.#firstContact, this.#end]) {
      if (failure) outcome.reject(failure);
      else outcome.resolve();
    }
    if (failure) this.#host.logger.error(`Worker ${this.name} cannot go on: ${failure.message}`);
  }
}

/** A promise to settle later. Its rejection does not end the process if nobody awaits it. */
function settleable() {
  let resolve!: () => void;
  let reject!: (error: Error) => void;
  const promise = new Promise<void>((onResolve, onReject) => {
    resolve = onResolve;
    reject = onReject;
  });
  promise.catch(() => undefined);
  return { promise, resolve, reject };
}
