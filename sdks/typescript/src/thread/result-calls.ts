import { cut, textBytes } from "../attempt/cutting.js";
import { type Report, reportJson } from "../attempt/report.js";
import { messageOf } from "../errors.js";
import type { Reply } from "../http/call.js";
import type { Transport } from "../http/transport.js";
import type { Logger } from "../logger.js";
import type { Finished } from "./held-attempts.js";
import { Outage } from "./outage.js";
import type { Tempo } from "./tempo.js";

/** About the room that the note of a cut takes. */
const NOTE_BYTES = 128;
const NEWS_REFUSED = "its steps or its wait were refused, as by a proxy for their size";

/**
 * Makes the calls to `POST /v1/results` for one batch, and marks the attempts that are answered.
 *
 * A proxy may refuse a body that the service would take. The batch is then split in halves until
 * the parts pass. A result that is refused on its own is cut shorter and shorter, with a note that
 * says so. A cut counts only once it is answered: the next delivery starts from the whole result.
 */
export class ResultCalls {
  readonly #outage: Outage;

  constructor(
    private readonly transport: Transport,
    private readonly tempo: Tempo,
    private readonly logger: Logger,
  ) {
    this.#outage = new Outage("Reporting results", logger);
  }

  /** Tries once to deliver the results. The caller sends those that stay unanswered again. */
  async deliver(batch: Finished[]): Promise<void> {
    try {
      if (await this.#send(batch)) return;
      // If a request with no results is refused too, the results are not the cause.
      (await this.#call([])).read();
      // The refusal may have been a passing one, which must not cost a result its end.
      if (batch.length > 1 || !(await this.#send(batch))) await this.#sendSmaller(batch);
    } catch (error) {
      this.#outage.failed(messageOf(error));
    }
  }

  async #sendSmaller(refused: Finished[]): Promise<void> {
    const [first, second] = refused;
    if (first && !second) return this.#sendCut(first);
    const middle = refused.length >> 1;
    for (const half of [refused.slice(0, middle), refused.slice(middle)]) {
      try {
        if (!(await this.#send(half))) await this.#sendSmaller(half);
      } catch (error) {
        // A proxy may hang up on one large result, which must not hold up those behind it.
        this.#outage.failed(messageOf(error));
      }
    }
  }

  async #sendCut(attempt: Finished): Promise<void> {
    for (const [report, loss] of smallerForms(attempt.report)) {
      if (!(await this.#send([attempt], [report]))) continue;
      if (attempt.answered) this.logger.warn(`A proxy refused a report whole, so ${loss}`);
      return;
    }
    this.#outage.failed("a proxy refuses even the shortest report of an attempt");
  }

  /** Gives false if the body was refused, and rejects if the call failed in any other way. */
  async #send(batch: Finished[], reports = batch.map((held) => held.report)): Promise<boolean> {
    const reply = await this.#call(reports);
    // The service's own refusal counts too, so that a result which it cannot read blocks no other.
    if (reply.status === 413 || reply.status === 400) return false;
    const { results } = reply.read() as { results: { token: string; status: string }[] };
    results.forEach(({ token, status }, index) => {
      const held = batch[index]?.token === token ? batch[index] : batch.find(hasToken(token));
      if (held && (status === "accepted" || status === "stale")) held.answered = true;
    });
    this.#outage.ended();
    return true;
  }

  #call(reports: Report[]): Promise<Reply> {
    const unhurried = this.tempo.unhurried ? ',"unhurried":true' : "";
    return this.transport.call({
      method: "POST",
      target: "/v1/results",
      body: `{"results":[${reports.map(reportJson).join(",")}]${unhurried}}`,
      divisible: reports.length > 1,
    });
  }
}

function hasToken(token: string): (held: Finished) => boolean {
  return (held) => held.token === token;
}

/** What to try in place of a report that is refused, best first, each with what it loses. */
function* smallerForms(given: Report): Generator<[Report, string]> {
  const whole = { ...given, progress: undefined };
  if (given.progress !== undefined) yield [whole, "its last progress is left out"];
  for (let bytes = textBytes(whole); bytes > 0;) {
    // The last try leaves only the note.
    bytes = bytes > NOTE_BYTES ? bytes >> 1 : 0;
    yield [cut(whole, bytes, ", to pass a proxy"), "its result or error is cut"];
  }
  // Steps and children cannot be cut, and the task must not go on as if it had them.
  if (whole.steps !== undefined || whole.wait !== undefined) {
    yield [{ token: whole.token, outcome: "fatal", error: NEWS_REFUSED }, "its task is dead"];
  }
}
