import { FatalError } from "../errors.js";
import { toJson } from "../json.js";
import type { Receipt } from "./host.js";
import type { News } from "./report.js";

const MOST_STEPS = 1_000;
const STEP_BYTES = 64 * 1024;
const ALL_STEPS_BYTES = 256 * 1024;
const PROGRESS_BYTES = 1024;
/** Progress is sent this long after a change, so that a loop may report it at every turn. */
const SOON_MS = 250;

/**
 * One attempt's steps, and what of them and of its progress the service does not have yet. That
 * goes with the next report, so a handler works on while the service is away.
 */
export class StepLog {
  readonly #report: (news: News) => Promise<Receipt>;
  readonly #unsent = new Map<string, string>();
  readonly #refused = new Set<string>();
  #count: number;
  #bytes = 0;
  #unsentProgress: string | undefined;
  /** Reports go one at a time, so that older progress cannot overtake newer. */
  #lastSend: Promise<unknown> = Promise.resolve();
  #nextSend: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(stored: Record<string, unknown>, report: (news: News) => Promise<Receipt>) {
    this.#report = report;
    this.#count = Object.keys(stored).length;
    for (const value of Object.values(stored)) this.#bytes += Buffer.byteLength(toJson(value));
  }

  /** Throws if no further step could be stored, so that its work is not done in vain. */
  requireRoom(): void {
    if (this.#count >= MOST_STEPS) throw new FatalError("a task may have 1,000 steps at most");
  }

  /** Stores a step, and waits for one try to get it to the service. */
  async store(name: string, json: string): Promise<void> {
    const bytes = Buffer.byteLength(json);
    requireAtMost(`step "${name}"`, bytes, STEP_BYTES);
    requireAtMost("all steps together", this.#bytes + bytes, ALL_STEPS_BYTES);
    this.requireRoom();
    this.#count++;
    this.#bytes += bytes;
    this.#unsent.set(name, json);
    await this.#send();
    if (this.#refused.delete(name)) {
      this.#unsent.delete(name);
      throw new FatalError(
        `step "${name}" is refused by the service or a proxy; the worker's log has the cause`,
      );
    }
  }

  progress(json: string): void {
    requireAtMost("progress", Buffer.byteLength(json), PROGRESS_BYTES);
    this.#unsentProgress = json;
    this.#sendSoon();
  }

  /** The attempt has ended. Gives what its result must carry. */
  close(): News {
    this.#closed = true;
    clearTimeout(this.#timer);
    return this.#news();
  }

  #news(): News {
    const fields = [...this.#unsent].map(([name, json]) => `${JSON.stringify(name)}:${json}`);
    const steps = fields.length > 0 ? `{${fields.join(",")}}` : undefined;
    return { steps, progress: this.#unsentProgress };
  }

  /** Steps that end while a report is under way share the next one. */
  #send(): Promise<void> {
    this.#nextSend ??= this.#lastSend.then(() => {
      this.#nextSend = undefined;
      return this.#sendUnsent();
    });
    this.#lastSend = this.#nextSend;
    return this.#nextSend;
  }

  async #sendUnsent(): Promise<void> {
    const names = [...this.#unsent.keys()];
    const news = this.#news();
    if (this.#closed || (news.steps === undefined && news.progress === undefined)) return;
    const receipt = await this.#report(news);
    if (receipt === "unavailable") {
      this.#sendSoon();
      return;
    }
    for (const name of names) {
      // A step that the handler has gone on from stays, or it would be dropped unnoticed.
      if (receipt === "refused") this.#refused.add(name);
      else this.#unsent.delete(name);
    }
    if (this.#unsentProgress === news.progress) this.#unsentProgress = undefined;
  }

  #sendSoon(): void {
    if (this.#closed) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      void this.#send();
    }, SOON_MS);
  }
}

function requireAtMost(what: string, bytes: number, most: number): void {
  if (bytes > most) {
    throw new FatalError(`${what} would take ${bytes} bytes, and the limit is ${most / 1024} KiB`);
  }
}
