// The views of the service itself: instances, actors and events.
import { call } from "./api.js";
import { badge, card, duration, filters, h, href, link, nextPage, number, table, time, tone } from "./dom.js";

function tile({ id, state, lag }) {
  const colour = state === "running" ? "green" : tone(state);
  return h(`a.tile.${colour}`, { href: href("actors", { actor: `Partition-${id}` }), title: `Partition ${id} is ${state}` },
    String(id), h("small", state === "running" ? `lag ${number(lag)}` : state));
}

export const cluster = () => ({
  title: "Cluster",
  async load() {
    const { instances, partitions } = await call("cluster");
    const tiles = (owner) => partitions.filter((one) => one.owner === owner).map(tile);
    return [
      tiles(null).length > 0 && h("section.card.toned.red", h("h2", "With no owner"), h("div.tiles", tiles(null))),
      h("div.columns", instances.map((one) => card("",
        h("div.row", h("h2", one.name), badge(one.state), one.site && badge(one.site), one.registry && badge("registry"),
          h("span.end.soft", `${one.partitions.length} of ${partitions.length} partitions`)),
        h("div.tiles", tiles(one.name))))),
    ];
  },
});

export const messages = (rows) => table(rows, {
  At: (one) => time(one.at, true),
  Actor: (one) => h("span", { title: one.instance }, link(one.actor, "actors", { actor: one.actor })),
  Message: (one) => one.message,
  Waited: (one) => `${number(one.mailboxWaitMicros)}\u00a0µs`,
  Took: (one) => `${number(one.handlingMicros)}\u00a0µs`,
  Task: (one) => one.task && [link(one.task, "task", { id: one.task, tenant: one.tenant }), one.tasks > 1 && ` +${one.tasks - 1}`],
}, "No recent message matches.");

function tree(instance, all) {
  const rows = all.toSorted((a, b) => a.path.replaceAll("/", "\t").localeCompare(b.path.replaceAll("/", "\t"), "en", { numeric: true }));
  return card(instance, table(rows.slice(0, 300), {
    Actor(one) {
      const steps = one.path.split("/");
      return h(`span.depth-${steps.length - 1}`, link(steps.at(-1), "actors", { actor: steps.at(-1) }));
    },
    Mailbox: (one) => number(one.mailbox),
    Handled: (one) => number(one.handled),
    Busy: (one) => duration(one.busyMicros / 1000),
  }), rows.length > 300 && h("p.soft", `And ${number(rows.length - 300)} more.`));
}

export const actors = (values) => ({
  title: "Actors",
  form: filters("actors", values, { actor: "Actor or kind", task: "Task id", since: "Since (such as 1m)" }),
  async load() {
    const [live, traced] = await Promise.all([call("actors"), call("traces/actors", { limit: 50, ...values })]);
    return h("div.split",
      h("div.stack", [...Map.groupBy(live.actors, (one) => one.instance)].map(([instance, all]) => tree(instance, all))),
      card("Recent messages", messages(traced.messages)));
  },
});

export const eventTable = (rows) => table(rows, {
  At: (one) => time(one.at),
  Kind: (one) => badge(one.kind),
  Subject: (one) => one.subject,
  Detail: (one) => one.detail,
  "Seen by": (one) => one.instance,
}, "Nothing has happened in this time.");

export const events = (values) => ({
  title: "Events",
  form: filters("events", values, { since: "Since (such as 1h)" }),
  async load() {
    const page = await call("events", values);
    return card("",
      page.stale && h("p.soft", "Cassandra did not answer, so these are only those that the instances hold."),
      eventTable(page.events), nextPage("events", values, page.cursor));
  },
});
