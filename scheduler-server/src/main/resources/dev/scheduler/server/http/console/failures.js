import { bulk, call } from "./api.js";
import { eventTable } from "./cluster.js";
import { action, badge, card, empty, facts, filters, h, link, nextPage, number, taskLink, time } from "./dom.js";

const tasks = (count) => `${number(count)} task${count === 1 ? "" : "s"}`;

async function retryDead(filter) {
  const count = await bulk("retry", filter, true);
  if (!count) return "None of these tasks is dead now.";
  if (!confirm(`Retry ${tasks(count)}?`)) return null;
  return `Retried ${tasks(await bulk("retry", filter, false))}.`;
}

function group(one) {
  const filter = { pool: one.pool, type: one.type, signature: one.signature };
  const lumped = one.signature === "(others)";
  return h(`section.card.toned.stack.${one.dead ? "red" : "amber"}`,
    h("div.row", h("span.figure", number(one.count)), h("h2", one.signature), one.label && badge(one.label, "amber"),
      !lumped && h("span.end.row",
        link("Show the tasks", "tasks", { ...filter, state: "retrying,dead" }),
        one.dead > 0 && action("Retry the dead", () => retryDead({ ...filter, state: "dead" })))),
    facts({
      Of: `type ${one.type} in pool ${one.pool}; ${number(one.dead)} left their task dead`,
      When: [time(one.firstAt), " to ", time(one.lastAt)],
      "Such as": [taskLink(one.example), ": ", one.example.error],
    }),
    one.eventsBefore.length > 0 && h("details", h("summary", "Events just before the first"), eventTable(one.eventsBefore)));
}

export const failures = (values) => ({
  title: "Failures",
  form: filters("failures", values, { since: "Since (default 24h)", pool: "Pool", type: "Type" }),
  async load() {
    const page = await call("failures", { limit: 20, ...values });
    return page.failures.length
      ? [page.failures.map(group), nextPage("failures", values, page.cursor)]
      : card("", empty("No attempt has failed in this time."));
  },
});
