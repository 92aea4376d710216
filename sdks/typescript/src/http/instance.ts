import http from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import { messageOf, SchedulerError } from "../errors.js";
import { Reply, type Request } from "./call.js";
import type { Address, Connection } from "./connection.js";

const CONNECT_TIMEOUT_MS = 2_000;
const DEFAULT_TIMEOUT_MS = 10_000;
/** Shorter than the idle limits of most servers and proxies. */
const IDLE_MS = 30_000;
/** A burst of calls queues for these, so that it cannot use up the process's files. */
const MOST_SOCKETS = 64;
/** A proxy can hang up on a body of this size before the reason that it sent is read. */
const LARGE_BODY_BYTES = 32 * 1024;

/** One address, with its kept-alive connections. `node:http` costs far less a call than `fetch`. */
export class Instance {
  readonly #address: Address;
  readonly #protocol: typeof http | typeof https;
  readonly #host: Pick<http.RequestOptions, "hostname" | "port">;
  readonly #basePath: string;
  readonly #agent: http.Agent;
  readonly #agentForHeld: http.Agent;
  /** Ends each call that has no connection yet, and so no timer of its own. */
  readonly #queued = new Set<(cause: Error) => void>();

  constructor(address: Address, tls: Connection["tls"]) {
    const url = new URL(address.url);
    const { hostname, port } = urlToHttpOptions(url);
    const options = { keepAlive: true, timeout: IDLE_MS, ...tls };
    this.#address = address;
    this.#protocol = url.protocol === "https:" ? https : http;
    this.#host = { hostname, port };
    this.#basePath = url.pathname.replace(/\/$/, "");
    this.#agent = new this.#protocol.Agent({ ...options, maxSockets: MOST_SOCKETS });
    this.#agentForHeld = new this.#protocol.Agent(options);
  }

  /** Makes a call. With no answer, it rejects with a `SchedulerError` of status 0. */
  exchange(request: Request): Promise<Reply> {
    const body = request.body === undefined ? undefined : Buffer.from(request.body);
    return new Promise((resolve, reject) => {
      const outgoing = this.#open(request, body);
      let timer: NodeJS.Timeout | undefined;
      let connected = false;
      let timedOut = false;
      let answering = false;
      let failed = false;

      const allow = (ms: number) => {
        clearTimeout(timer);
        timer = setTimeout(() => {
          const cause = new Error(`timed out after ${ms} ms`);
          // Those behind it would otherwise each take their turn at waiting for a frozen instance.
          for (const giveUpQueued of this.#queued) giveUpQueued(cause);
          giveUp(cause);
        }, ms);
      };
      const giveUp = (cause: Error) => {
        timedOut = true;
        fail(cause);
        outgoing.destroy();
      };
      const onConnected = () => {
        connected = true;
        allow(request.timeoutMs ?? DEFAULT_TIMEOUT_MS);
      };
      const fail = (cause: Error) => {
        if (failed) return;
        failed = true;
        this.#queued.delete(giveUp);
        clearTimeout(timer);
        const hungUp = connected && !timedOut && !answering && !request.abortSignal?.aborted;
        if (hungUp && request.divisible && body && body.length > LARGE_BODY_BYTES) {
          // If its size was not the cause, sending the parts does no harm.
          resolve(new Reply(413, ""));
        } else {
          const detail = `no answer from ${this.#address.url}: ${messageOf(cause)}`;
          reject(new SchedulerError(0, detail, { cause }));
        }
      };

      outgoing.on("error", fail);
      this.#queued.add(giveUp);
      outgoing.on("socket", (socket) => {
        this.#queued.delete(giveUp);
        if (failed) return;
        if (!socket.connecting) {
          onConnected();
          return;
        }
        allow(CONNECT_TIMEOUT_MS);
        socket.once(this.#protocol === https ? "secureConnect" : "connect", onConnected);
      });
      outgoing.on("response", (incoming) => {
        answering = true;
        const chunks: Buffer[] = [];
        incoming.on("error", fail);
        incoming.on("data", (chunk: Buffer) => {
          chunks.push(chunk);
          timer?.refresh();
        });
        incoming.on("end", () => {
          clearTimeout(timer);
          const text = Buffer.concat(chunks).toString();
          resolve(new Reply(incoming.statusCode ?? 0, text, incoming.headers));
          // After an early refusal, the other side may never read the rest of the body.
          if (!outgoing.writableFinished) outgoing.destroy();
        });
      });
      outgoing.end(body);
    });
  }

  #open(request: Request, body: Buffer | undefined): http.ClientRequest {
    const headers: http.OutgoingHttpHeaders = {
      accept: "application/json, application/problem+json",
    };
    if (this.#address.authorization) headers.authorization = this.#address.authorization;
    if (request.attempt) headers["scheduler-attempt"] = request.attempt;
    if (body) {
      headers["content-type"] = "application/json";
      headers["content-length"] = body.length;
    }
    return this.#protocol.request({
      ...this.#host,
      method: request.method,
      path: this.#basePath + request.target,
      headers,
      agent: request.held ? this.#agentForHeld : this.#agent,
      signal: request.abortSignal,
    });
  }
}
