import { call } from "./api.js";
import { messages } from "./cluster.js";
import {
  action, badge, bar, card, duration, empty, facts, filters, h, json, link, nextPage, sentence, table, taskLink, time, tone,
} from "./dom.js";

const OPEN = ["scheduled", "ready", "running", "retrying", "suspended"];
const STATES = [...OPEN, "succeeded", "dead", "cancelled", "expired"];

export const tasks = (values) => ({
  title: "Tasks",
  form: filters("tasks", values, {
    state: ["State", STATES], tenant: "Tenant", pool: "Pool", type: "Type",
    orderingKey: "Ordering key", lateBy: "Late by (such as 5m)", signature: "Error's signature",
  }),
  async load() {
    const page = await call("tasks", { limit: 50, ...values });
    return card("",
      page.stale && h("p.soft", "The service is behind its topic, so the newest tasks may be missing."),
      table(page.tasks, {
        Id: taskLink,
        State: (one) => badge(one.state),
        Type: (one) => one.type,
        Tenant: (one) => one.tenant,
        Pool: (one) => one.pool,
        Key: (one) => one.orderingKey,
        "Run at": (one) => time(one.runAt),
        Attempts: (one) => one.attempts,
        Error: (one) => one.error,
      }, page.cursor ? "None matched so far; there is more to search." : "No task matches."),
      nextPage("tasks", values, page.cursor));
  },
});

function timeline(stages) {
  const total = stages.reduce((sum, stage) => sum + stage.ms, 0) || 1;
  let passed = 0;
  const rows = stages.map((stage) => ({ ...stage, start: (passed += stage.ms) - stage.ms }));
  const colour = (row) => tone(row.stage === "running" && row.outcome ? row.outcome : row.stage);
  return table(rows, {
    Stage: (row) => row.stage,
    From: (row) => time(row.from, true),
    Took: (row) => duration(row.ms),
    " ": (row) => bar(row.ms / total, colour(row), row.start / total),
    On: (row) => row.on,
    Then: (row) => (row.outcome ? badge(row.outcome) : ""),
  }, "It has spent no time in any stage.");
}

function actions(one, path, identity) {
  return h("span.end.row",
    !["running", "succeeded", "ready", "suspended"].includes(one.state) && action(OPEN.includes(one.state) ? "Run now" : "Retry",
      () => call(`${path}/retry`, identity, "POST").then(() => "The task is due now.")),
    OPEN.includes(one.state) && action("Cancel", async () => {
      if (!confirm(`Cancel task ${one.id}?`)) return null;
      const after = await call(path, identity, "DELETE");
      return after.state === "running" ? "Its worker has been told to stop." : "The task is cancelled.";
    }));
}

const fields = (one) => facts({
  Type: one.type && link(one.type, "tasks", { type: one.type }),
  Tenant: link(one.tenant, "tasks", { tenant: one.tenant }),
  Pool: one.pool && link(one.pool, "pool", { name: one.pool }),
  "Ordering key": one.orderingKey && link(one.orderingKey, "tasks", { tenant: one.tenant, orderingKey: one.orderingKey }),
  "Run at": time(one.runAt, true),
  Priority: one.priority,
  Attempts: `${one.attempts} of ${one.retry.maxAttempts}`,
  Timeout: one.timeout,
  Trace: one.traceparent,
  Parent: one.parent && taskLink({ ...one.parent, tenant: one.tenant }),
  Children: one.children && `${one.children.succeeded} of ${one.children.total} succeeded, ${one.children.failed} did not`,
  Progress: one.progress !== undefined && JSON.stringify(one.progress),
});

export const task = ({ id = "", tenant = "*", orderingKey }) => ({
  title: id || "Task",
  section: "tasks",
  async load() {
    const path = `tasks/${encodeURIComponent(id)}`;
    // The reason comes first: it waits for a task that is still on its way in, and the rest does not.
    const why = await call(`${path}/why`, { tenant, orderingKey }).catch((problem) => {
      if (problem.status !== 409) throw problem;
      return problem.body;
    });
    const [one, traced] = await Promise.all([
      call(path, { tenant, orderingKey, stale: true }).catch(() => null),
      call("traces/actors", { task: id, limit: 30 }).catch(() => ({ messages: [] })),
    ]);
    if (why.candidates) {
      return card("Several tasks have this id", table(why.candidates, {
        Id: (other) => link(other.id, "task", { ...other, orderingKey: other.orderingKey ?? "" }),
        Tenant: (other) => other.tenant,
        "Ordering key": (other) => other.orderingKey,
      }));
    }
    const reason = h(`section.card.toned.${one ? tone(one.state) : "amber"}`,
      h("div.row", one && badge(one.state), h("h2", why.reason),
        one && actions(one, path, { tenant: one.tenant, orderingKey: one.orderingKey ?? "" })),
      sentence(why.message),
      why.blockedBy && h("p", "In the way: ", taskLink(why.blockedBy)));
    return !one ? reason : [
      reason,
      card("Timeline", timeline(one.stages)),
      h("div.columns",
        card("Task", fields(one)),
        card("Payload", one.redacted ? empty("A viewer sees no payloads and no results.") : json(one.payload)),
        !one.redacted && one.result !== null && card("Result", json(one.result)),
        Object.keys(one.steps ?? {}).length > 0 && card("Steps", json(one.steps)),
        one.error && card("Error", h("pre", { tabIndex: 0 }, one.error))),
      card("History", table(one.history, {
        At: (entry) => time(entry.at, true),
        Event: (entry) => badge(entry.event),
        Actor: (entry) => link(entry.actor, "actors", { actor: entry.actor }),
        Instance: (entry) => entry.instance,
        Worker: (entry) => entry.worker,
        Detail: (entry) => entry.detail,
      })),
      card("Recent actor messages", messages(traced.messages)),
    ];
  },
});
