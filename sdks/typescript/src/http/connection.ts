import { type Duration, toMs } from "../duration.js";

/** How a client or a worker reaches the service. */
export interface ConnectionOptions {
  /**
   * The instances, as a list or with commas between them. The next is tried when one fails. The
   * default is `SCHEDULER_URL`, or else `http://127.0.0.1:8080`.
   */
  url?: string | readonly string[];
  /** The bearer token. The default is `SCHEDULER_TOKEN`. */
  token?: string;
  /** In PEM: the authority to trust in place of Node's own, and a client certificate and key. */
  tls?: { ca?: string | Uint8Array; cert?: string | Uint8Array; key?: string | Uint8Array };
  /**
   * How long a call is repeated while the service is away. The default of 30 s outlasts the loss
   * of an instance, and 0 tries each instance once.
   */
  retryFor?: Duration;
}

/** The options once they are checked, as plain data that can pass to another thread. */
export interface Connection {
  addresses: Address[];
  tls: { ca?: string; cert?: string; key?: string };
  retryForMs: number;
}

export interface Address {
  /** With no user or password, so that it may be shown, and no slash at its end. */
  url: string;
  authorization: string | undefined;
}

export function connectionOf(options: ConnectionOptions): Connection {
  const given = options.url ?? (process.env.SCHEDULER_URL || "http://127.0.0.1:8080");
  const urls = (typeof given === "string" ? given.split(",") : given).filter((url) => url.trim());
  if (urls.length === 0) throw new RangeError("give at least one URL");
  const token = (options.token ?? process.env.SCHEDULER_TOKEN ?? "").trim();
  if (/[^ -~]/.test(token)) throw new RangeError("the token must be printable ASCII");
  const pem = (text?: string | Uint8Array) =>
    typeof text === "object" ? Buffer.from(text).toString() : text;
  return {
    addresses: urls.map((url) => addressOf(url.trim(), token)),
    tls: { ca: pem(options.tls?.ca), cert: pem(options.tls?.cert), key: pem(options.tls?.key) },
    retryForMs: toMs("retryFor", options.retryFor ?? 30_000),
  };
}

function addressOf(text: string, token: string): Address {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  // The error leaves the text out, since it may hold a password.
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash) {
    throw new RangeError("the service's URL must be http(s)://host:port, with no query");
  }
  const user = url.username && decodeURIComponent(`${url.username}:${url.password}`);
  if (user && token) {
    process.emitWarning("The URL's user and password are not sent: the token takes their header");
  }
  const basic = user ? `Basic ${Buffer.from(user).toString("base64")}` : undefined;
  return {
    url: url.origin + url.pathname.replace(/\/+$/, ""),
    authorization: token ? `Bearer ${token}` : basic,
  };
}
