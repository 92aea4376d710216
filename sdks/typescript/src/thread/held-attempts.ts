import { afterStop, type Report, type Stop } from "../attempt/report.js";
import { claim, type ToHandlers } from "../worker/messages.js";

/** An attempt's way through a worker: waiting, running, finished, and at last answered. */
export interface Held {
  readonly token: string;
  /** Its cell in shared memory, which is claimed when it starts or is handed back. */
  readonly claims: Int32Array;
  readonly index: number;
  stop: Stop | undefined;
  /** Set once it has finished. */
  report: Report | undefined;
  answered: boolean;
  /** The sequence number of the first poll that no longer listed it. */
  leftOutOf: number | undefined;
}

export type Finished = Held & { report: Report };

/** The attempts that a worker holds, oldest first. */
export class HeldAttempts {
  readonly #byToken = new Map<string, Held>();

  constructor(
    private readonly post: (message: ToHandlers) => void,
    private readonly send: (finished: Finished[]) => void,
  ) {}

  /** Takes in the tasks of a reply. One that is held already is claimed, so it does not rerun. */
  admit(tasks: { token: string }[], claims: Int32Array): Held[] {
    const admitted: Held[] = [];
    tasks.forEach(({ token }, index) => {
      if (this.#byToken.has(token)) {
        claim(claims, index);
        return;
      }
      const held: Held = {
        token,
        claims,
        index,
        stop: undefined,
        report: undefined,
        answered: false,
        leftOutOf: undefined,
      };
      this.#byToken.set(token, held);
      admitted.push(held);
    });
    return admitted;
  }

  /**
   * The tokens for a poll's `running`. The pool may not have heard of an answered attempt's end
   * yet, and would hand out again one that no poll ever listed. So it stays known until the first
   * poll that left it out is over, and all before that.
   */
  tokensForPoll(sequence: number, oldestOpen: number): string[] {
    const running: string[] = [];
    for (const held of this.#byToken.values()) {
      if (!held.answered) running.push(held.token);
      else if ((held.leftOutOf ??= sequence) < oldestOpen) this.#byToken.delete(held.token);
    }
    return running;
  }

  /** Reports how attempts have ended. For each, the first report counts. */
  finish(reports: Report[]): void {
    const finished: Finished[] = [];
    for (const report of reports) {
      const held = this.#byToken.get(report.token);
      if (!held || held.report) continue;
      held.report = afterStop(report, held.stop);
      finished.push(held as Finished);
    }
    if (finished.length > 0) this.send(finished);
  }

  /** Ends the attempts that have not started, and tells the handlers of the others, once. */
  stop(tokens: string[], stop: Stop): void {
    const unstarted: Report[] = [];
    const started: string[] = [];
    for (const token of tokens) {
      const held = this.#byToken.get(token);
      if (!held || held.stop || held.report) continue;
      held.stop = stop;
      if (claim(held.claims, held.index)) unstarted.push({ token, ...stop });
      else started.push(token);
    }
    this.finish(unstarted);
    if (started.length > 0) this.post({ kind: "stop", tokens: started, reason: stop.error });
  }

  /** Takes those that have not started away from the handlers. The caller must finish them. */
  withdraw(attempts: Held[], stop: Stop): Report[] {
    const withdrawn = attempts.filter((held) => claim(held.claims, held.index));
    for (const held of withdrawn) held.stop = stop;
    return withdrawn.map(({ token }) => ({ token, ...stop }));
  }

  unfinished(): Held[] {
    return [...this.#byToken.values()].filter((held) => !held.report);
  }

  unanswered(): Held[] {
    return [...this.#byToken.values()].filter((held) => !held.answered);
  }
}

export function tokensOf(attempts: Held[]): string[] {
  return attempts.map((held) => held.token);
}
