import type { Client } from "../client/client.js";
import type { Duration } from "../duration.js";
import type { Jsonified } from "../json.js";
import type { Schema } from "../schema.js";
import type { SubmitOptions, TaskRecord } from "../task-record.js";
import type { PayloadArguments, Submittable } from "../task-type.js";
import type { Inputs } from "./inputs.js";

/** What a handler knows of its attempt, and can do in it. It may be destructured. */
export interface Context extends Steps {
  readonly id: string;
  readonly type: string;
  readonly tenant: string;
  readonly orderingKey: string | undefined;
  /** The attempt's number. It counts from 1, and again from 1 after each wait. */
  readonly attempt: number;
  /** When the task fell due. */
  readonly runAt: Date;
  /** When this attempt times out. */
  readonly deadline: Date;
  /** For a schedule's run, the time that it stands for. */
  readonly scheduledFor: Date | undefined;
  /** The W3C trace context that the task was submitted with. */
  readonly traceparent: string | undefined;
  /** The payload exactly as it was submitted. */
  readonly payloadJson: string;
  /** Aborts when the attempt should stop, as on a cancel, a timeout or the end of a drain. */
  readonly abortSignal: AbortSignal;
  /** The client that submits within this handler. */
  readonly client: Client;
  /** Runs a clean-up when the attempt ends. Unlike `finally`, it also runs if a wait ends it. */
  readonly defer: (cleanUp: () => unknown) => void;
}

/**
 * Lets a handler remember what it has done, and wait without a slot. A wait ends the attempt: its
 * promise never settles, and afterwards the handler runs again from its top. Each step and wait
 * that is stored then gives its value at once, so each needs a name of its own.
 */
export interface Steps {
  /** Does the work and stores its value, unless an earlier attempt has. */
  readonly step: <Value>(
    name: string,
    work: () => Value | PromiseLike<Value>,
  ) => Promise<Jsonified<Value>>;

  /** Shows how far the task is, as up to 1 KiB of JSON. It returns at once; the latest wins. */
  readonly progress: (value: unknown) => void;

  /** Goes on so long after the first attempt that came here, or at a time. */
  readonly sleep: (name: string, length: Duration | Date) => Promise<void>;

  /** Waits for a signal, which may have come already. It gives `undefined` after `atMost`. */
  readonly waitForSignal: {
    <Payload = unknown>(
      name: string,
      options?: SignalOptions<Payload> & { atMost?: undefined },
    ): Promise<Signal<Payload>>;
    <Payload = unknown>(
      name: string,
      options: SignalOptions<Payload>,
    ): Promise<Signal<Payload> | undefined>;
  };

  /** Makes one child, and gives its result. The task is dead if the child does not succeed. */
  readonly call: <Payload, Returned>(
    name: string,
    type: Submittable<Payload, Returned>,
    ...given: PayloadArguments<NoInfer<Payload>, SubmitOptions & ChildrenOptions>
  ) => Promise<Jsonified<Returned>>;

  /** Makes a child of one type for each payload, up to 10,000, and waits until all are final. */
  readonly map: <Payload, Returned>(
    name: string,
    type: Submittable<Payload, Returned>,
    payloads: Iterable<NoInfer<Payload>>,
    options?: Omit<SubmitOptions, "id"> & ChildrenOptions,
  ) => Promise<Inputs<Jsonified<Returned>>>;

  /** The same for children of any types and options, each made by its type's `with`. */
  readonly children: <Child extends TaskRecord>(
    name: string,
    records: Iterable<Child>,
    options?: ChildrenOptions,
  ) => Promise<Inputs<Required<Child>["resultType"]>>;

  /** The tasks in this one's `after`. Naming their type gives their results a type. */
  readonly dependencies: <Payload, Returned = unknown>(
    type?: Submittable<Payload, Returned>,
  ) => Inputs<Jsonified<Returned>>;
}

export interface SignalOptions<Payload> {
  /** The signals of which the first ends the wait. By default, the one named like the wait. */
  signals?: readonly string[];
  /** How long to wait. By default there is no limit. */
  atMost?: Duration;
  /** Checks the signal's payload. The task is dead if that is invalid. */
  schema?: Schema<unknown, Payload>;
}

export interface Signal<Payload = unknown> {
  name: string;
  payload: Payload;
}

export interface ChildrenOptions {
  /** How long to wait. Then the children that are still open are cancelled. */
  atMost?: Duration;
}
