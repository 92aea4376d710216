import { call } from "./api.js";
import { action, badge, bar, card, facts, h, link, nextPage, number, table, time } from "./dom.js";

const COUNTS = {
  Ready: (row) => number(row.ready ?? 0),
  Running: (row) => number(row.running ?? 0),
  Slots: (row) => number(row.slots ?? 0),
  "Desired slots": (row) => number(row.desiredSlots ?? 0),
};

const pairs = (values = {}) => Object.entries(values).map(([name, value]) => `${name}=${value ?? ""}`).join(" ");
const load = (row) => bar(Math.min(1, row.running / (row.slots || 1)), "blue");

async function workers(pool) {
  const page = await call("workers", { pool, limit: 200 }).catch((problem) => problem);
  return card("Workers", page instanceof Error ? h("p.empty", page.message) : table(page.workers, {
    Name: (worker) => worker.name,
    Pool: (worker) => link(worker.pool, "pool", { name: worker.pool }),
    State: (worker) => badge(worker.state),
    Since: (worker) => time(worker.since),
    "Busy slots": (worker) => `${number(worker.running)} of ${number(worker.slots)}`,
    " ": load,
    "  ": (worker) => worker.state === "active" && action("Drain", async () => {
      if (!confirm(`Let ${worker.name} finish its tasks and exit?`)) return null;
      await call(`workers/${encodeURIComponent(worker.name)}/drain`, {}, "POST");
      return `${worker.name} is draining.`;
    }),
  }, "No worker is polling. Try: bin/scheduler worker --exec cat"),
  page.cursor && h("p.soft", "These are the first 200. For all, run: scheduler workers"));
}

export const pools = (values) => ({
  title: "Pools",
  async load() {
    const [page, roster] = await Promise.all([call("pools", values), workers()]);
    return [
      card("", table(page.pools, {
        Pool: (one) => [link(one.name, "pool", { name: one.name }), " ", one.paused && badge("paused")],
        Allocation: (one) => one.allocation,
        ...COUNTS,
        Busy: load,
      }, "No pool has due tasks, workers or settings."), nextPage("pools", values, page.cursor)),
      roster,
    ];
  },
});

export const pool = ({ name = "default" }) => ({
  title: `Pool ${name}`,
  section: "pools",
  async load() {
    const path = `pools/${encodeURIComponent(name)}`;
    const [one, roster] = await Promise.all([call(path), workers(name)]);
    const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : {});
    const tenants = [...new Set([...Object.keys(one.usage), ...Object.keys(one.tenants)])].sort()
      .map((tenant) => ({ tenant, ...own(one.usage, tenant) }));
    return [
      h("div.columns",
        card("Now", facts(Object.fromEntries(Object.entries(COUNTS).map(([label, cell]) => [label, cell(one)])))),
        card("", h("div.row", h("h2", "Settings"), one.paused && badge("paused"), h("span.end",
          action(one.paused ? "Resume" : "Pause", async () => {
            if (!one.paused && !confirm(`Start no more tasks in pool ${name}?`)) return null;
            await call(path, {}, "PATCH", { paused: !one.paused });
            return `Pool ${name} is ${one.paused ? "running again" : "paused"}.`;
          }))),
          facts({
            Allocation: one.allocation + (one.recycle ? ", recycling" : ""),
            Lease: one.lease,
            ...Object.fromEntries(Object.entries(one.types).map(([type, limits]) => [`Type ${type}`, pairs(limits)])),
          }))),
      card("Tenants", table(tenants, {
        Tenant: (row) => link(row.tenant, "tasks", { pool: name, tenant: row.tenant }),
        ...COUNTS,
        "Share of the busy slots": (row) => bar((row.running ?? 0) / (one.running || 1), "blue"),
        Settings: (row) => pairs(own(one.tenants, row.tenant)),
      }, "No tenant has due tasks or settings here.")),
      roster,
      card("Changes", table(one.changes, {
        At: (change) => time(change.at), By: (change) => change.by, To: (change) => pairs(change.set),
      }, "Its settings have never been changed.")),
    ];
  },
});
