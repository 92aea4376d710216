import type { Attempt } from "../attempt/attempt.js";
import type { Host, Receipt } from "../attempt/host.js";
import type { Input } from "../attempt/inputs.js";
import { type News, reportJson } from "../attempt/report.js";
import { Client } from "../client/client.js";
import { chosenClient } from "../client/default-client.js";
import { itemsOf } from "../client/pages.js";
import { query, segment } from "../http/call.js";
import type { Connection } from "../http/connection.js";
import { Transport } from "../http/transport.js";
import type { Logger } from "../logger.js";
import type { Tracing } from "../tracing.js";

/** Outlasts the restart of an instance. After that the attempt fails, and is retried. */
const INPUTS_PATIENCE_MS = 300_000;

/** Makes the calls of running attempts, from the application's thread. */
export class ServiceHost implements Host {
  readonly #transport: Transport;
  readonly #ownClient: Client;

  constructor(
    connection: Connection,
    readonly logger: Logger,
    readonly tracing: Tracing | undefined,
  ) {
    this.#transport = new Transport(connection);
    this.#ownClient = new Client({ service: this.#transport, tracing });
  }

  /** A client that the application has set comes first, since a worker's token may not submit. */
  get client(): Client {
    return chosenClient() ?? this.#ownClient;
  }

  async report(attempt: Attempt, news: News): Promise<Receipt> {
    const { token } = attempt.assignment;
    const body = `{"results":[${reportJson({ token, outcome: "running", ...news })}]}`;
    try {
      const reply = await this.#transport.call({
        method: "POST",
        target: "/v1/results",
        body,
        // A handler that must stop is not kept waiting for a silent service.
        abortSignal: attempt.abortSignal,
      });
      if (reply.status === 400 || reply.status === 413) {
        this.logger.warn(
          `The steps or the progress of ${attempt.toString()} are refused: ${reply.detail}`,
        );
        return "refused";
      }
      const status = (reply.read() as { results: { status: string }[] }).results[0]?.status;
      return status === "accepted" || status === "stale" ? status : "unavailable";
    } catch {
      // The polling thread logs an outage, and the news goes with the next report.
      return "unavailable";
    }
  }

  inputs(attempt: Attempt, step: string): AsyncIterable<Input> {
    return itemsOf("inputs", (cursor) =>
      this.#transport.callPatiently(
        {
          method: "GET",
          target: `/v1/tasks/${segment(attempt.id)}/inputs${query({ step, limit: 1_000, cursor })}`,
          attempt: attempt.assignment.token,
          abortSignal: attempt.abortSignal,
        },
        INPUTS_PATIENCE_MS,
      ),
    );
  }
}
