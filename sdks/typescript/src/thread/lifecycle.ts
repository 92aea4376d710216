import { setTimeout as sleep } from "node:timers/promises";
import { CANCELLED, type Report, type Stop } from "../attempt/report.js";
import { messageOf } from "../errors.js";
import type { Reply } from "../http/call.js";
import { Transport } from "../http/transport.js";
import type { Logger } from "../logger.js";
import type { ThreadSettings, ToHandlers, ToPoller } from "../worker/messages.js";
import { type Held, HeldAttempts, tokensOf } from "./held-attempts.js";
import { Outage } from "./outage.js";
import { type Offer, type PollListener, PollLoop, type Work } from "./poll-loop.js";
import { ResultCalls } from "./result-calls.js";
import { ResultSender } from "./result-sender.js";
import { StartWatch } from "./start-watch.js";
import { Tempo } from "./tempo.js";

const released = (error: string): Stop => ({ outcome: "released", error });
const NOT_STARTED = released("the worker was too busy to start it");
const DRAINING = released("the worker is shutting down");
const OUT_OF_TIME = released("the worker shut down before the attempt ended");
const CUT_OFF = released("the worker was cut off from the service");
const UNLISTABLE = released("a proxy refuses polls that list so many attempts");

const DRAIN_TICK_MS = 10;
/** How long an aborted handler has to end, before its task is handed back without it. */
const ABORT_GRACE_MS = 2_000;
/** However short `retryFor` is, a service that is up gets this long for the last results. */
const LEAST_PATIENCE_MS = 2_000;

/** Decides what a worker asks for, what it hands back, and how it ends. */
export class Lifecycle implements PollListener {
  readonly #logger: Logger;
  readonly #tempo: Tempo;
  readonly #held: HeldAttempts;
  readonly #polls: PollLoop;
  readonly #outage: Outage;
  readonly #watch = new StartWatch((overdue) => this.#handBackOverdue(overdue));
  /** The worker's slots, or fewer once a proxy has refused a poll for its size. */
  #usableSlots: number;
  #cramped = false;
  /** Whether tasks were handed back, and the handlers have not yet said that they have room. */
  #stalled = false;
  #connected: boolean | undefined;
  #cutOffTimer: NodeJS.Timeout | undefined;
  /** Set once it drains. */
  #drainEndsMs: number | undefined;

  constructor(
    private readonly settings: ThreadSettings,
    private readonly post: (message: ToHandlers) => void,
  ) {
    const log = (level: keyof Logger) => (message: string) => post({ kind: "log", level, message });
    const transport = new Transport(settings.connection);
    this.#logger = { info: log("info"), warn: log("warn"), error: log("error") };
    this.#tempo = new Tempo(settings.slots);
    const results = new ResultSender(new ResultCalls(transport, this.#tempo, this.#logger));
    this.#held = new HeldAttempts(post, (finished) => results.add(finished));
    this.#polls = new PollLoop(settings, transport, this.#held, this);
    this.#outage = new Outage("Polling", this.#logger);
    this.#usableSlots = settings.slots;
  }

  start(): void {
    void this.#polls.renew();
  }

  receive(message: ToPoller): void {
    switch (message.kind) {
      case "reports":
        this.#tempo.ran(message.reports.length, message.tookMs);
        this.#held.finish(message.reports);
        break;
      case "room":
        this.#stalled = false;
        void this.#polls.renew();
        break;
      case "drain":
        this.#drain(message.atOnce ? 0 : this.settings.drainTimeoutMs);
    }
  }

  offer(listed: number): Offer {
    const ahead = this.#tempo.ahead(listed);
    if (this.#drainEndsMs !== undefined) return { slots: 0, ahead: 0 };
    if (!this.#stalled) return { slots: this.#usableSlots, ahead: this.#cramped ? 0 : ahead };
    // Offering the slots that are in use brings nothing new, and keeps the pool's figures true.
    const inUse = this.#held.unfinished().filter((held) => !held.stop).length;
    return { slots: Math.min(inUse, this.#usableSlots), ahead: 0 };
  }

  answered(work: Work, text: string, offer: Offer): void {
    this.#noteContact();
    const { tasks } = work;
    const anyOrderingKey = tasks.some((task) => task.orderingKey);
    const bytesPerTask = tasks.length > 0 ? text.length / tasks.length : 0;
    this.#tempo.heard(work.elastic === true, bytesPerTask, anyOrderingKey);
    const claims = new Int32Array(new SharedArrayBuffer(4 * tasks.length));
    const admitted = this.#held.admit(tasks, claims);
    this.#held.stop(work.cancel ?? [], CANCELLED);
    if (this.#drainEndsMs !== undefined) {
      this.#held.stop(tokensOf(admitted), DRAINING);
    } else if (this.#msUntilCutOff() <= 0) {
      this.#held.stop(tokensOf(admitted), CUT_OFF);
    } else if (admitted.length > 0) {
      this.post({ kind: "tasks", reply: text, claims });
      this.#watch.add(admitted, claims, offer.ahead > 0);
    }
    if (this.settings.stopWhenCutOff) {
      clearTimeout(this.#cutOffTimer);
      this.#cutOffTimer = setTimeout(() => this.#stopAll(CUT_OFF), this.#msUntilCutOff());
    }
    if (work.retire && this.#drainEndsMs === undefined) {
      this.#logger.info(`The service has retired worker ${this.settings.name}`);
      this.#drain(this.settings.drainTimeoutMs);
    }
  }

  failed(cause: string, everywhere: boolean): void {
    this.#tempo.pollFailed();
    this.#outage.failed(cause);
    if (everywhere && this.#connected !== false) {
      this.#connected = false;
      this.post({ kind: "contact", problem: cause });
    }
  }

  /**
   * A poll must list every attempt, so it cannot be split. The worker takes fewer from now on. If
   * too few end by themselves within half the lease, it hands the newest back, because it would
   * otherwise lose them all while they still run.
   */
  tooLarge(listed: number): void {
    this.#cramped = true;
    if (listed < 2) return;
    // A longer list holds attempts that were taken before the slots were last lowered.
    if (listed <= this.#usableSlots) {
      this.#usableSlots = listed >> 1;
      this.#logger.warn(
        `A proxy refused a poll that listed ${listed} attempts, so worker ${this.settings.name} ` +
          `uses only ${this.#usableSlots} slots until it restarts; raise the proxy's limit`,
      );
    }
    if (this.#polls.unheardMs > this.#polls.leaseMs / 2) {
      this.#held.stop(tokensOf(this.#held.unanswered().slice(this.#usableSlots)), UNLISTABLE);
    }
  }

  refused({ status, detail }: Reply): void {
    this.post({ kind: "ended", refusal: { status, detail } });
  }

  #noteContact(): void {
    this.#outage.ended();
    if (this.#connected === undefined) {
      const { name, pool, slots } = this.settings;
      this.#logger.info(`Worker ${name} serves the pool ${pool} (slots: ${slots})`);
    }
    if (!this.#connected) this.post({ kind: "contact", problem: undefined });
    this.#connected = true;
  }

  /** The last quarter of the lease is the handlers' time to stop in. */
  #msUntilCutOff(): number {
    const { leaseMs, unheardMs } = this.#polls;
    return this.settings.stopWhenCutOff ? Math.max(0, leaseMs * 0.75 - unheardMs) : Infinity;
  }

  #stopAll(stop: Stop): void {
    this.#held.stop(tokensOf(this.#held.unfinished()), stop);
  }

  #handBackOverdue(overdue: Held[]): void {
    const reports = this.#held.withdraw(overdue, NOT_STARTED);
    if (reports.length === 0) return;
    this.#tempo.overreached();
    if (!this.#stalled) this.post({ kind: "ask-for-room" });
    this.#stalled = true;
    this.#handBack(reports);
  }

  /** The open poll still asks for tasks, and would bring these back, so it is ended first. */
  #handBack(reports: Report[]): void {
    void this.#polls.renew().then(() => this.#held.finish(reports));
  }

  #drain(timeoutMs: number): void {
    const begun = this.#drainEndsMs !== undefined;
    this.#drainEndsMs = Math.min(this.#drainEndsMs ?? Infinity, performance.now() + timeoutMs);
    if (begun) return;
    this.post({ kind: "draining" });
    this.#handBack(this.#held.withdraw(this.#held.unfinished(), DRAINING));
    void this.#leaveWhenDone();
  }

  async #leaveWhenDone(): Promise<void> {
    if (this.#held.unfinished().length > 0) {
      this.#logger.info(`Worker ${this.settings.name} takes no more tasks, and finishes its own`);
    }
    const patienceMs = Math.max(this.settings.connection.retryForMs, LEAST_PATIENCE_MS);
    let lastBusyMs = performance.now();
    while (this.#polls.askingForWork || this.#held.unanswered().length > 0) {
      const nowMs = performance.now();
      this.#enforceTimeout(nowMs - (this.#drainEndsMs ?? nowMs));
      if (this.#held.unfinished().length > 0) lastBusyMs = nowMs;
      if (nowMs - lastBusyMs > patienceMs) break;
      await sleep(DRAIN_TICK_MS);
    }
    const { length } = this.#held.unanswered();
    if (length > 0) this.#logger.warn(`Leaving ${length} attempts unreported; they may run again`);
    try {
      await this.#polls.leave();
    } catch (error) {
      this.#logger.info(`Could not say goodbye: ${messageOf(error)}`);
    }
    this.post({ kind: "ended" });
  }

  #enforceTimeout(overdueMs: number): void {
    if (overdueMs >= 0) this.#stopAll(OUT_OF_TIME);
    const deaf = overdueMs > ABORT_GRACE_MS ? tokensOf(this.#held.unfinished()) : [];
    if (deaf.length === 0) return;
    this.#logger.warn(`${deaf.length} handlers ignore their abort signal, and are left running`);
    this.#held.finish(deaf.map((token) => ({ token, ...OUT_OF_TIME })));
  }
}
