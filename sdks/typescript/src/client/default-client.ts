import { currentAttempt } from "../ambient.js";
import { Client } from "./client.js";

let chosen: Client | undefined;
let fromEnvironment: Client | undefined;

/** Sets the client that task types submit through. `undefined` goes back to the environment's. */
export function setDefaultClient(client: Client | undefined): void {
  chosen = client;
}

/**
 * The client that task types submit through: within a handler its context's, else the one that was
 * set, else one made from `SCHEDULER_URL` and `SCHEDULER_TOKEN`.
 */
export function defaultClient(): Client {
  return currentAttempt.getStore()?.client ?? chosen ?? (fromEnvironment ??= new Client());
}

/** @internal */
export function chosenClient(): Client | undefined {
  return chosen;
}
