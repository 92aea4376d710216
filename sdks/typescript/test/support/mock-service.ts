import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import type { TestContext } from "node:test";
import { until } from "./until.js";

export interface Call {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: http.IncomingHttpHeaders;
  text: string;
}

/** A status with a body, or a fault. `undefined` leaves the call to the mock's own worker routes. */
export type Answer = [status: number, body?: unknown] | "hang" | "hang-up" | undefined;

export interface Poll {
  worker: string;
  slots: number;
  ahead?: number;
  running: string[];
  types: string[];
  sequence: number;
  wait: string;
  leaving?: boolean;
}

export interface Result {
  token: string;
  outcome: string;
  result?: unknown;
  error?: string;
  retryAfter?: string;
  hold?: string;
  steps?: Record<string, unknown>;
  progress?: unknown;
  wait?: Record<string, unknown>;
}

/** Speaks the worker protocol to one worker, records every call, and fails as a test tells it to. */
export class MockService {
  url = "";
  lease = "20s";
  elastic = false;
  intercept: (call: Call) => Answer = () => undefined;
  statusOf: (result: Result) => string = () => "accepted";

  readonly calls: Call[] = [];
  /** The polls and results that got past `intercept`. */
  readonly polls: Poll[] = [];
  readonly results: Result[] = [];
  readonly queue: { token: string; json: string }[] = [];

  readonly #held = new Set<string>();
  readonly #cancels = new Set<string>();
  #tokens = 0;
  #retired = false;
  #hasNews = false;
  #openPoll: { poll: Poll; end: () => void } | undefined;

  static async start(t: TestContext, tls?: https.ServerOptions): Promise<MockService> {
    const mock = new MockService();
    mock.url = await mock.listen(t, tls);
    return mock;
  }

  /** Opens a further address, as another instance of the same service. */
  async listen(t: TestContext, tls?: https.ServerOptions): Promise<string> {
    const server = tls ? https.createServer(tls) : http.createServer();
    server.keepAliveTimeout = 0;
    server.on("request", (request: http.IncomingMessage, response: http.ServerResponse) => {
      const chunks: Buffer[] = [];
      request.on("data", (chunk: Buffer) => chunks.push(chunk));
      request.on("end", () => this.#answer(request, Buffer.concat(chunks).toString(), response));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    // It keeps serving while a test's workers drain, and does not keep the process alive.
    server.unref().on("connection", (socket: { unref(): void }) => socket.unref());
    t.after(() => (this.intercept = () => undefined));
    return `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  /** Queues a task, and gives its attempt's token. The payload is JSON text. */
  give(type: string, payload = "null", fields: object = {}): string {
    const task = {
      token: `token-${++this.#tokens}`,
      id: `task-${this.#tokens}`,
      tenant: "default",
      type,
      attempt: 1,
      runAt: "2030-01-01T00:00:00.000Z",
      deadline: "2030-01-01T01:00:00.000Z",
      ...fields,
    };
    const json = `{"payload":${payload},${JSON.stringify(task).slice(1)}`;
    this.queue.push({ token: task.token, json });
    setImmediate(() => this.#review());
    return task.token;
  }

  cancel(token: string): void {
    this.#cancels.add(token);
    this.#tell();
  }

  retire(): void {
    this.#retired = true;
    this.#tell();
  }

  endPoll(): void {
    this.#openPoll?.end();
  }

  /** The report that ends an attempt, once it has come. */
  endOf(token: string): Promise<Result> {
    return until(() => this.results.find((r) => r.token === token && r.outcome !== "running"));
  }

  /** The first poll from now on that passes the test. */
  nextPoll(test: (poll: Poll) => unknown = () => true): Promise<Poll> {
    const from = this.polls.length;
    return until(() => {
      this.endPoll();
      return this.polls.slice(from).find(test);
    });
  }

  #answer(request: http.IncomingMessage, text: string, response: http.ServerResponse): void {
    const [path = "", search] = (request.url ?? "").split("?");
    const query = Object.fromEntries(new URLSearchParams(search));
    const call = { method: request.method ?? "", path, query, headers: request.headers, text };
    this.calls.push(call);
    const send = (status: number, body: unknown = "") =>
      response.writeHead(status).end(typeof body === "string" ? body : JSON.stringify(body));
    const answer = this.intercept(call);
    if (answer === "hang") return;
    if (answer === "hang-up") request.socket.destroy();
    else if (answer) send(...answer);
    else if (path.endsWith("/poll")) this.#poll(JSON.parse(text) as Poll, send);
    else if (path === "/v1/results") send(200, this.#take(text));
    else if (path === "/v1/tasks" && call.method === "POST") send(202, { ids: [] });
    else send(404, { detail: "no such thing" });
  }

  #poll(poll: Poll, send: (status: number, body: unknown) => void): void {
    if (poll.sequence < (this.polls.findLast((p) => p.worker === poll.worker)?.sequence ?? 0)) {
      send(409, { detail: "the poll was overtaken" });
      return;
    }
    this.endPoll();
    this.polls.push(poll);
    const end = () => {
      clearTimeout(timer);
      this.#openPoll = undefined;
      this.#hasNews = false;
      const tasks = this.queue.splice(0, this.#room(poll));
      for (const { token } of tasks) this.#held.add(token);
      const { lease, elastic } = this;
      const retire = this.#retired;
      const rest = JSON.stringify({ cancel: [...this.#cancels], lease, elastic, retire });
      send(200, `{"tasks":[${tasks.map((task) => task.json).join(",")}],${rest.slice(1)}`);
    };
    const timer = setTimeout(end, parseInt(poll.wait)).unref();
    this.#openPoll = { poll, end };
    this.#review();
  }

  #room(poll: Poll): number {
    return Math.max(0, poll.slots + (poll.ahead ?? 0) - this.#held.size);
  }

  /** Ends the open poll, or else the next one. */
  #tell(): void {
    this.#hasNews = true;
    this.#review();
  }

  #review(): void {
    const room = this.#openPoll ? this.#room(this.#openPoll.poll) : 0;
    if (this.#hasNews || (room > 0 && this.queue.length > 0)) this.endPoll();
  }

  #take(text: string): object {
    const results = (JSON.parse(text) as { results: Result[] }).results.map((result) => {
      const status = this.statusOf(result);
      if (status !== "unavailable") {
        this.results.push(result);
        if (result.outcome !== "running") this.#held.delete(result.token);
      }
      return { token: result.token, status };
    });
    this.#review();
    return { results };
  }
}
