// A worker has two threads. Handlers run on the application's, and all polling and reporting is
// done on another, so that a busy event loop costs no lease. This is what passes between them.
import type { Report } from "../attempt/report.js";
import type { Connection } from "../http/connection.js";
import type { Logger } from "../logger.js";

export interface ThreadSettings {
  connection: Connection;
  name: string;
  pool: string;
  slots: number;
  types: string[];
  stopWhenCutOff: boolean;
  drainTimeoutMs: number;
}

export type ToPoller =
  /** Attempts that have ended, and how long their handlers took in all. */
  | { kind: "reports"; reports: Report[]; tookMs: number }
  /** The answer to `ask-for-room`: the event loop is turning, and a slot is free. */
  | { kind: "room" }
  /** With `atOnce`, the drain's time is up. */
  | { kind: "drain"; atOnce: boolean };

export type ToHandlers =
  /** A poll's reply as it came, with a cell of shared memory for each of its tasks. */
  | { kind: "tasks"; reply: string; claims: Int32Array }
  | { kind: "stop"; tokens: string[]; reason: string }
  | { kind: "ask-for-room" }
  /** Whether the service answers polls. */
  | { kind: "contact"; problem: string | undefined }
  | { kind: "draining" }
  | { kind: "log"; level: keyof Logger; message: string }
  | { kind: "ended"; refusal?: { status: number; detail: string } };

export const UNCLAIMED = 0;
const CLAIMED = 1;

/**
 * Takes a task that has not started: the application's thread to run it, or the polling thread to
 * hand it back. Only one of them wins, and neither waits for the other.
 */
export function claim(claims: Int32Array, index: number): boolean {
  return Atomics.compareExchange(claims, index, UNCLAIMED, CLAIMED) === UNCLAIMED;
}
