import type { Service } from "../http/transport.js";

const MOST_RECORDS = 10_000;
/** A quarter of what the service takes, so that a slow link still sends it in time. */
const MOST_BYTES = 4 << 20;
/** The service answers within 15 s even when Kafka is away. */
const TIMEOUT_MS = 25_000;

/** Sends records in order, in requests within the limits of the service and of any proxy. */
export class RecordBatch {
  readonly #service: Service;
  readonly #held: { json: string; bytes: number }[] = [];
  #heldBytes = 0;
  /** Halved whenever a proxy refuses a request. */
  #mostBytes = MOST_BYTES;

  constructor(service: Service) {
    this.#service = service;
  }

  /** Holds a record, after sending the others if it does not fit beside them. */
  async add(json: string): Promise<void> {
    const bytes = Buffer.byteLength(json) + 1;
    if (this.#held.length >= MOST_RECORDS || this.#heldBytes + bytes > this.#mostBytes) {
      await this.send();
    }
    this.#held.push({ json, bytes });
    this.#heldBytes += bytes;
  }

  async send(): Promise<void> {
    while (this.#held.length > 0) {
      const lines: string[] = [];
      let bytes = 0;
      for (const record of this.#held) {
        if (lines.length > 0 && bytes + record.bytes > this.#mostBytes) break;
        lines.push(record.json);
        bytes += record.bytes;
      }
      const divisible = lines.length > 1;
      const reply = await this.#service.callPatiently({
        method: "POST",
        target: "/v1/tasks",
        body: `[${lines.join(",")}]`,
        timeoutMs: TIMEOUT_MS,
        divisible,
      });
      if (reply.bodyRefused && divisible) {
        this.#mostBytes = bytes / 2;
      } else {
        reply.read();
        this.#held.splice(0, lines.length);
        this.#heldBytes -= bytes;
      }
    }
  }
}
