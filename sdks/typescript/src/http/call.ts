import { SchedulerError } from "../errors.js";

export interface Request {
  method: "GET" | "POST" | "PUT" | "DELETE";
  /** The path and query, already encoded. */
  target: string;
  body?: string;
  /** How long an instance may stay silent. The default outlasts the 5 s after which it gives up. */
  timeoutMs?: number;
  /** Whether the service may hold the call, so that others must not queue behind it. */
  held?: boolean;
  /** Whether the caller sends the body in parts if it is refused for its size. */
  divisible?: boolean;
  /** The token of the attempt in whose name the call is made. */
  attempt?: string;
  abortSignal?: AbortSignal;
}

/** What an instance, or a proxy before it, answered. */
export class Reply {
  constructor(
    readonly status: number,
    readonly text: string,
    readonly headers: { location?: string; "retry-after"?: string } = {},
  ) {}

  get ok(): boolean {
    return this.status >= 200 && this.status < 300;
  }

  /** Whether the same call may succeed later. */
  get tryAgain(): boolean {
    return [408, 429, 502, 503, 504].includes(this.status);
  }

  /** Whether a proxy refused the body. The service's own refusals are told by their detail. */
  get bodyRefused(): boolean {
    return (this.status === 413 || this.status === 400) && this.#problemDetail() === undefined;
  }

  /** The cause that a problem reply names, or else what its status means. */
  get detail(): string {
    const detail = this.#problemDetail();
    if (detail !== undefined) return detail;
    const status = `HTTP status ${this.status}`;
    if (this.headers.location) {
      const withoutSecrets = this.headers.location.replace(/(?<=\/\/)[^/]*@|[?#].*/g, "");
      return `${status}: redirected to ${withoutSecrets}; give the service's own URL`;
    }
    return this.status === 413 ? `${status}: a proxy refuses a request of this size` : status;
  }

  /** Reads the body of a success, and throws for any other reply. */
  read(parse: (text: string) => unknown = JSON.parse): unknown {
    if (!this.ok) throw new SchedulerError(this.status, this.detail);
    try {
      return parse(this.text);
    } catch (cause) {
      throw new SchedulerError(this.status, "the reply is not JSON; check the URL", { cause });
    }
  }

  #problemDetail(): string | undefined {
    try {
      const { detail } = JSON.parse(this.text) as { detail?: unknown };
      return typeof detail === "string" ? detail : undefined;
    } catch {
      return undefined;
    }
  }
}

/** Encodes text as one segment of a path. */
export function segment(text: string): string {
  if (!text) throw new RangeError("an id must not be empty");
  // Proxies and servers resolve these two as they would in a file name.
  return text === "." || text === ".." ? text.replaceAll(".", "%2E") : encodeURIComponent(text);
}

/** Encodes a query with its leading `?`. Parameters that are undefined are left out. */
export function query(parameters: Record<string, string | number | boolean | undefined>): string {
  const pairs = Object.entries(parameters).flatMap(([name, value]) =>
    value === undefined ? [] : [`${name}=${encodeURIComponent(value)}`],
  );
  return pairs.length === 0 ? "" : `?${pairs.join("&")}`;
}
