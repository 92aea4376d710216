import { AsyncLocalStorage } from "node:async_hooks";
import type { Attempt } from "./attempt/attempt.js";

/** The attempt whose handler is running, from which a submit takes its client and its trace. */
export const currentAttempt = new AsyncLocalStorage<Attempt>();

/** The attempt whose clean-up is running. */
export const currentCleanUp = new AsyncLocalStorage<Attempt>();
