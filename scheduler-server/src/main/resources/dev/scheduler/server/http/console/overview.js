import { call } from "./api.js";
import { chart } from "./chart.js";
import { badge, bar, card, duration, h, link, number, sentence, table, tone } from "./dom.js";

/** The view that shows more of a finding. */
function evidenceOf({ cause, subject }) {
  const pool = subject.match(/(?:^| in )pool (\S+)$/)?.[1];
  const [, orderingKey, tenant] = subject.match(/^key (.*) of tenant (\S+)$/) ?? [];
  if (cause === "stuck-ordering-key") return link("Show its tasks", "tasks", { orderingKey, tenant });
  if (cause === "failure-spike") return link("Show the failures", "failures", { pool });
  if (pool) return link("Show the pool", "pool", { name: pool });
  return /instance|partition|kafka-lag/.test(cause) ? link("Show the cluster", "cluster") : link("Show the events", "events");
}

const finding = (one) =>
  h(`section.card.toned.${/unreachable|lost|expired/.test(one.cause) ? "red" : "amber"}`,
    h("div.row", badge(one.cause, "amber"), h("h2", one.subject), h("span.end", evidenceOf(one))),
    h("p", one.evidence),
    h("div.soft", sentence(one.advice)));

function charts({ samples, stepMs, delayMs }) {
  const rate = (name) => (sample) => (1000 * sample[name]) / stepMs;
  const last = samples.slice(-5);
  const started = last.reduce((sum, sample) => sum + rate("started")(sample), 0) / (last.length || 1);
  return h("div.columns",
    chart("Throughput", [number(started), h("small", "started per second")], samples, [
      { name: "started", colour: "blue", value: rate("started") },
      { name: "failed", colour: "red", value: rate("failed") },
    ], number),
    chart("Lateness", [duration(delayMs), h("small", "on average")], samples, [
      { name: "after runAt", colour: "amber", value: (sample) => sample.delayMs },
      { name: "in Kafka", colour: "violet", value: (sample) => sample.fetchDelayMs },
    ], duration),
    chart("Backlog", [number(samples.at(-1)?.ready ?? 0), h("small", "due and waiting")], samples, [
      { name: "ready", colour: "violet", value: (sample) => sample.ready },
      { name: "running", colour: "green", value: (sample) => sample.running },
    ], number));
}

function punctuality(rows) {
  const share = (row) => row.onTime / row.started;
  return card("Started within a second of runAt, in the last 30 to 60 minutes", table(rows.slice(0, 20), {
    Pool: (row) => link(row.pool, "pool", { name: row.pool }),
    Tenant: (row) => link(row.tenant, "tasks", { pool: row.pool, tenant: row.tenant }),
    Started: (row) => number(row.started),
    "On time": (row) => `${Math.floor(1000 * share(row)) / 10}%`,
    " ": (row) => bar(share(row), share(row) >= 0.95 ? "green" : "amber"),
  }, "No task has started yet. Try: bin/scheduler submit --type greet"));
}

export const overview = () => ({
  title: "Overview",
  async load() {
    const reply = await call("overview");
    return [
      h(`section.card.toned.${tone(reply.status)}`, h("div.row", badge(reply.status), reply.summary)),
      reply.findings.map(finding),
      charts(reply),
      punctuality(reply.punctuality),
    ];
  },
});
