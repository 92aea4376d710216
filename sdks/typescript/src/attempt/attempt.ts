import { inspect } from "node:util";
import { currentAttempt, currentCleanUp } from "../ambient.js";
import type { Client } from "../client/client.js";
import type { Context, Steps } from "./context.js";
import { Flow } from "./flow.js";
import type { Assignment, Host } from "./host.js";
import { stepsOf } from "./steps.js";

/** The context of a handler. Most use little of it, so its parts are made when first asked for. */
export class Attempt implements Context {
  readonly id: string;
  readonly type: string;
  readonly tenant: string;
  readonly orderingKey: string | undefined;
  readonly attempt: number;
  readonly traceparent: string | undefined;

  // These are private so that logging a context shows neither its token nor the whole worker.
  readonly #assignment: Assignment;
  readonly #host: Host;
  readonly #payloadJsonOf: (token: string) => string;
  #controller: AbortController | undefined;
  #stopReason: Error | undefined;
  #flow: Flow | undefined;
  #steps: Steps | undefined;
  #cleanUps: (() => unknown)[] | undefined;
  #ended = false;
  #leaveHandler: ((value: undefined) => void) | undefined;

  constructor(assignment: Assignment, host: Host, payloadJsonOf: (token: string) => string) {
    this.id = assignment.id;
    this.type = assignment.type;
    this.tenant = assignment.tenant;
    this.orderingKey = assignment.orderingKey ?? undefined;
    this.attempt = assignment.attempt;
    this.traceparent = assignment.traceparent ?? undefined;
    this.#assignment = assignment;
    this.#host = host;
    this.#payloadJsonOf = payloadJsonOf;
  }

  get runAt(): Date {
    return new Date(this.#assignment.runAt);
  }

  get deadline(): Date {
    return new Date(this.#assignment.deadline);
  }

  get scheduledFor(): Date | undefined {
    const time = this.#assignment.scheduledFor;
    return time ? new Date(time) : undefined;
  }

  get payloadJson(): string {
    return this.#payloadJsonOf(this.#assignment.token);
  }

  get client(): Client {
    return this.#host.client;
  }

  get abortSignal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#stopReason) this.#controller.abort(this.#stopReason);
    return this.#controller.signal;
  }

  get defer(): Context["defer"] {
    return (cleanUp) => {
      // A branch beside a wait or a failure may open something after the attempt has ended.
      if (this.#ended) void this.#cleanUp([cleanUp]);
      else (this.#cleanUps ??= []).push(cleanUp);
    };
  }

  get step(): Steps["step"] {
    return this.#allSteps().step;
  }

  get progress(): Steps["progress"] {
    return this.#allSteps().progress;
  }

  get sleep(): Steps["sleep"] {
    return this.#allSteps().sleep;
  }

  get waitForSignal(): Steps["waitForSignal"] {
    return this.#allSteps().waitForSignal;
  }

  get call(): Steps["call"] {
    return this.#allSteps().call;
  }

  get map(): Steps["map"] {
    return this.#allSteps().map;
  }

  get children(): Steps["children"] {
    return this.#allSteps().children;
  }

  get dependencies(): Steps["dependencies"] {
    return this.#allSteps().dependencies;
  }

  get assignment(): Assignment {
    return this.#assignment;
  }

  get host(): Host {
    return this.#host;
  }

  /** Undefined unless the handler has used steps. */
  get flow(): Flow | undefined {
    return this.#flow;
  }

  get stopReason(): Error | undefined {
    return this.#stopReason;
  }

  /** Settles as the handler does, or resolves once the handler is left at a wait. */
  enter(handler: () => unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#leaveHandler = resolve;
      Promise.resolve(handler()).then(resolve, reject);
    });
  }

  leave(): void {
    this.#leaveHandler?.(undefined);
  }

  /** Runs the clean-ups, if there are any. */
  end(): Promise<void> | undefined {
    if (this.#cleanUps?.length) return this.#cleanUp(this.#cleanUps).then(() => this.end());
    this.#ended = true;
    return undefined;
  }

  /** Tells the handler to stop. Only the first reason counts. */
  stop(reason: string): void {
    this.#stopReason ??= new DOMException(reason, "AbortError");
    this.#controller?.abort(this.#stopReason);
    this.#flow?.stopped();
  }

  toString(): string {
    return `attempt ${this.attempt} of task ${this.id} (${this.type})`;
  }

  /** The last comes first, since it may use what was opened before it. */
  async #cleanUp(cleanUps: (() => unknown)[]): Promise<void> {
    for (let next = cleanUps.pop(); next; next = cleanUps.pop()) {
      const cleanUp = next;
      try {
        await currentAttempt.run(this, () => currentCleanUp.run(this, cleanUp));
      } catch (error) {
        this.#host.logger.warn(`A clean-up of ${this.toString()} failed: ${inspect(error)}`);
      }
    }
  }

  #allSteps(): Steps {
    return (this.#steps ??= stepsOf(this, (this.#flow = new Flow(this))));
  }
}
