import { AsyncLocalStorage } from "node:async_hooks";
import { setImmediate } from "node:timers";
import { currentCleanUp } from "../ambient.js";
import { FatalError, messageOf } from "../errors.js";
import { fromJson, toJson } from "../json.js";
import type { Attempt } from "./attempt.js";
import type { News } from "./report.js";
import { StepLog } from "./step-log.js";

/** Why a wait ended, as its step holds it. */
export interface Cause {
  by: "tasks" | "signal" | "time";
  failed?: number;
  signal?: string;
  payload?: unknown;
}

/** A request's limit, less room for the steps that may go with it. */
const MOST_WAIT_BYTES = (16 << 20) - (320 << 10);

/** The step whose work is running. */
const currentStep = new AsyncLocalStorage<{ flow: Flow; name: string; running: boolean }>();

/**
 * Decides which steps run, and when a handler that has come to a wait is left.
 *
 * A wait's promise never settles. An error in its place would run the handler's `catch` blocks for
 * something that is no failure, and end the process if a branch had nobody awaiting it yet.
 */
export class Flow {
  readonly log: StepLog;
  readonly #attempt: Attempt;
  readonly #stored: Record<string, unknown>;
  readonly #namesReached = new Set<string>();
  /** Steps that are running, and waits that are being written. The attempt outlasts them. */
  #busy = 0;
  #onIdle: (() => void) | undefined;
  #waitsReached = 0;
  #wait: { json: string; order: number } | undefined;
  #closing = false;
  /** Whether a branch has been given a promise that never settles. A step may be awaiting it. */
  #parked = false;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
    this.#stored = attempt.assignment.steps ?? {};
    this.log = new StepLog(this.#stored, async (news) => {
      const receipt = await attempt.host.report(attempt, news);
      if (receipt === "stale") attempt.stop("the attempt has ended, and its steps no longer count");
      return receipt;
    });
  }

  async step(name: string, work: () => unknown): Promise<unknown> {
    this.#requireNoCleanUp(name);
    if (this.#closing && this.#enclosingStep() === undefined) return this.#park();
    if (this.#reach(name)) return this.#stored[name];
    const step = { flow: this, name, running: true };
    this.#busy++;
    try {
      this.#requireNotStopped();
      this.log.requireRoom();
      const json = stepJson(name, await currentStep.run(step, work));
      await this.log.store(name, json);
      return fromJson(json);
    } catch (error) {
      // Nothing is stored, so the handler may try the step again under its name.
      this.#namesReached.delete(name);
      throw error;
    } finally {
      step.running = false;
      this.#lessBusy();
    }
  }

  /** Gives the cause of a wait's end. If it is yet to begin, `describe` gives its fields. */
  async wait(name: string, describe: () => object | Promise<object>): Promise<Cause> {
    this.#requireNoCleanUp(name);
    const enclosing = this.#enclosingStep();
    if (enclosing !== undefined) {
      throw new FatalError(`the wait "${name}" is inside step "${enclosing}"; move it out`);
    }
    if (this.#closing) return this.#park();
    if (this.#reach(name)) {
      const cause = this.#stored[name] as Partial<Cause> | null;
      if (!cause?.by) throw new FatalError(`a step and a wait have the name "${name}"`);
      return cause as Cause;
    }
    const order = this.#waitsReached++;
    this.#busy++;
    try {
      const json = toJson({ step: name, ...(await describe()) });
      if (Buffer.byteLength(json) > MOST_WAIT_BYTES) {
        throw new FatalError(
          `the children of "${name}" take more than a request's 16 MiB; give them references in place of data`,
        );
      }
      // A task has one wait at a time. The others are reached again when this one is over.
      if (!this.#wait || order < this.#wait.order) this.#wait = { json, order };
    } finally {
      this.#lessBusy();
    }
    return this.#park();
  }

  /** The attempt was told to stop. A handler that is at a wait would never notice. */
  stopped(): void {
    if (!this.#parked) return;
    this.#attempt.leave();
    this.#onIdle?.();
  }

  /** The handler has ended. Lets the steps that have begun end too, so that their work is kept. */
  async close(): Promise<News> {
    this.#closing = true;
    if (this.#busy > 0 && !(this.#parked && this.#attempt.stopReason)) {
      await new Promise<void>((resolve) => (this.#onIdle = resolve));
    }
    return { ...this.log.close(), wait: this.#wait?.json };
  }

  /** Notes that the handler has come to a name, and tells whether that is stored. */
  #reach(name: string): boolean {
    if (!/^\P{Cc}{1,256}$/u.test(name)) {
      throw new FatalError("a step's name has 1 to 256 characters, and no control character");
    }
    if (this.#namesReached.has(name)) {
      throw new FatalError(
        `two steps have the name "${name}"; in a loop, put the round's number in it`,
      );
    }
    this.#namesReached.add(name);
    return Object.hasOwn(this.#stored, name);
  }

  /** The promise is a new one each time, so that the handler which awaits it can be collected. */
  #park(): Promise<never> {
    this.#parked = true;
    return new Promise(() => undefined);
  }

  /** The attempt waits for its clean-ups, so one that was parked would hold its slot for ever. */
  #requireNoCleanUp(name: string): void {
    if (currentCleanUp.getStore() === this.#attempt) {
      throw new Error(`"${name}" comes too late: a clean-up can have no step and no wait`);
    }
  }

  #requireNotStopped(): void {
    if (this.#attempt.stopReason) throw this.#attempt.stopReason;
  }

  #enclosingStep(): string | undefined {
    const step = currentStep.getStore();
    return step?.flow === this && step.running ? step.name : undefined;
  }

  #lessBusy(): void {
    if (--this.#busy > 0) return;
    this.#onIdle?.();
    if (!this.#wait) return;
    // A branch beside the wait gets the rest of this turn to begin its next step.
    setImmediate(() => {
      if (this.#busy === 0) this.#attempt.leave();
    });
  }
}

function stepJson(name: string, value: unknown): string {
  try {
    return toJson(value);
  } catch (error) {
    throw new FatalError(`step "${name}" cannot be written as JSON: ${messageOf(error)}`);
  }
}
