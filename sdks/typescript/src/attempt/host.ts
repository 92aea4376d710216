import type { Client } from "../client/client.js";
import type { Logger } from "../logger.js";
import type { Tracing } from "../tracing.js";
import type { Attempt } from "./attempt.js";
import type { Input } from "./inputs.js";
import type { News } from "./report.js";

/** A task as a poll hands it out. */
export interface Assignment {
  token: string;
  id: string;
  type: string;
  tenant: string;
  orderingKey?: string | null;
  payload: unknown;
  attempt: number;
  runAt: string;
  deadline: string;
  scheduledFor?: string | null;
  traceparent?: string | null;
  steps?: Record<string, unknown>;
  /** The steps that have inputs. */
  inputs?: string[];
}

/** What became of a report. `refused` is the service's or a proxy's refusal of the request. */
export type Receipt = "accepted" | "stale" | "unavailable" | "refused";

/** What runs an attempt: a worker, or the test kit. */
export interface Host {
  readonly client: Client;
  readonly logger: Logger;
  readonly tracing?: Tracing;
  /** Tries once to store a running attempt's steps and progress. It never rejects. */
  report(attempt: Attempt, news: News): Promise<Receipt>;
  inputs(attempt: Attempt, step: string): AsyncIterable<Input>;
}
