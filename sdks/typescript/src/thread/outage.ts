import type { Logger } from "../logger.js";

const REMINDER_MS = 60_000;

/** Logs a run of failed calls when it starts, once a minute, and when it ends. */
export class Outage {
  #loggedMs: number | undefined;

  constructor(
    private readonly activity: string,
    private readonly logger: Logger,
  ) {}

  failed(cause: string): void {
    const nowMs = performance.now();
    if (this.#loggedMs !== undefined && nowMs - this.#loggedMs < REMINDER_MS) return;
    this.#loggedMs = nowMs;
    this.logger.warn(`${this.activity} failed, and will be tried again: ${cause}`);
  }

  ended(): void {
    if (this.#loggedMs !== undefined) this.logger.info(`${this.activity} works again`);
    this.#loggedMs = undefined;
  }
}
