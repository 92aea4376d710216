import { call } from "./api.js";
import { action, badge, card, empty, facts, filters, h, json, link, nextPage, table, taskLink, time } from "./dom.js";

const when = (one) => (one.cron ? h("code", one.cron) : `every ${one.every}`);
const next = (one) => (one.paused ? badge("paused") : time(one.next) || badge("ended"));

export const schedules = (values) => ({
  title: "Schedules",
  form: filters("schedules", values, { tenant: "Tenant" }),
  async load() {
    const page = await call("schedules", values);
    return card("", table(page.schedules, {
      Id: (one) => link(one.id, "schedule", { id: one.id, tenant: one.tenant }),
      Tenant: (one) => one.tenant,
      When: when,
      Zone: (one) => one.zone,
      Type: (one) => one.task.type,
      Next: next,
    }, "There are no schedules. Try: bin/scheduler schedules put report --type report --every 1m"),
    nextPage("schedules", values, page.cursor));
  },
});

export const schedule = ({ id = "", tenant }) => ({
  title: `Schedule ${id}`,
  section: "schedules",
  async load() {
    const path = `schedules/${encodeURIComponent(id)}`;
    const one = await call(path, { tenant });
    const steer = (verb) => call(`${path}/${verb}`, { tenant }, "POST");
    return [
      h("div.columns",
        card("", h("div.row", h("h2", "Plan"), h("span.end.row",
          action("Run now", () => steer("run").then((after) => `Made ${after.run}.`)),
          action(one.paused ? "Resume" : "Pause",
            () => steer(one.paused ? "resume" : "pause").then((after) => (after.paused ? "Paused." : "Resumed."))))),
          facts({
            When: when(one), Zone: one.zone, Next: next(one), Tenant: one.tenant, Type: one.task.type,
            Overlap: one.overlap, Missed: one.missed, Jitter: one.jitter, Queued: one.queued,
          })),
        card("Upcoming", table(one.upcoming, { At: (at) => time(at) }, "No run is to come.")),
        card("Payload", one.redacted ? empty("A viewer sees no payloads.") : json(one.task.payload))),
      card("Recent runs", table(one.runs, {
        At: (run) => [time(run.at), run.through && [" to ", time(run.through)]],
        Outcome: (run) => badge(run.state ?? run.outcome),
        Task: (run) => run.id && taskLink({ id: run.id, tenant: one.tenant }),
        Reason: (run) => run.reason,
      }, "It has not run yet.")),
    ];
  },
});
