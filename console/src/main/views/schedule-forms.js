// The forms that make, change and backfill a schedule.
import { go } from "../core/address.js";
import { get, now, Problem, send } from "../core/api.js";
import { objectText } from "../core/json.js";
import { html } from "../core/lit.js";
import { remark } from "../parts/cards.js";
import { counted, inZone, visible } from "../parts/words.js";
import { ownerWarning } from "./pool-forms.js";
import { recordFields, recordText } from "./record-fields.js";

/** @type {(one: Api["Schedule"]) => Content} */
export const upcoming = ({ upcoming: times = [], zone }) =>
  times.length
    ? html`<ol class="times">
        ${times.map((at) => html`<li><time datetime=${at} title=${at}>${inZone(at, zone)}</time></li>`)}
      </ol>`
    : remark("No run is to come.");

/**
 * The body that saves a schedule.
 * @type {(values: Record<string, unknown>, task: string) => string}
 */
const planText = ({ cron, every, zone, startAt, endAt, overlap, missed, jitter }, task) =>
  objectText({ cron, every, zone, startAt, endAt, overlap, missed, jitter }, { task });

/** @type {(one: Partial<Api["Schedule"]>) => string} */
const planOf = (one) => planText(one, JSON.stringify(one.task));

/**
 * @param {Partial<Api["Schedule"]>} old with no id, the form makes a new schedule
 * @param {string} [task] its task, as the service gave it
 * @returns {Step}
 */
export function scheduleForm(old, task) {
  const { main, rare } = recordFields(task);
  /** @type {(values: Values) => { id: string, tenant: string }} */
  const which = (values) => ({
    id: old.id ?? values.id,
    tenant: (old.id ? old.tenant : values.tenant) || "default",
  });
  return {
    title: old.id ? `Edit schedule ${visible(old.id)}` : "Make a schedule",
    text: ownerWarning(old),
    fields: [
      ...(old.id
        ? []
        : [
            { name: "id", label: "Id" },
            { name: "tenant", label: "Tenant", value: old.tenant, hint: "Default: default" },
          ]),
      { name: "cron", label: "Cron expression", value: old.cron, hint: "Such as 30 2 * * MON-FRI" },
      { name: "every", label: "Or every", value: old.every, hint: "Such as 15m" },
      {
        name: "startAt",
        label: "Start at",
        value: old.startAt,
        hint: "Such as 2027-03-01 00:00+01:00",
      },
      { name: "endAt", label: "End at", value: old.endAt },
      {
        name: "zone",
        label: "Zone",
        value: old.zone,
        suggestions: Intl.supportedValuesOf("timeZone"),
        hint: "Default: UTC",
      },
      ...main,
      {
        name: "overlap",
        label: "While the last run is open",
        value: old.overlap ?? "skip",
        choices: ["skip", "queue", "allow"],
      },
      {
        name: "missed",
        label: "Runs missed in downtime",
        value: old.missed ?? "latest",
        choices: ["latest", "all", "skip"],
      },
      {
        name: "jitter",
        label: "Jitter",
        value: old.jitter,
        hint: "Each run is due up to so much later",
        more: true,
      },
      ...rare,
    ],
    preview: {
      after: "zone",
      async load(values) {
        if (!values.cron && !values.every) return remark("Its next times show here.");
        const { id, tenant } = which(values);
        const pool = values.pool || undefined;
        const body = planText(values, JSON.stringify({ type: "preview", pool }));
        /** @type {Api["Schedule"]} */
        const tried = await send(
          "PUT",
          "schedules/-",
          { id: id || "preview", tenant, dryRun: true },
          body,
        );
        return html`<strong>Next times in ${tried.zone}</strong>
          ${tried.paused ? remark("It is paused.") : upcoming(tried)}`;
      },
    },
    verb: "Save",
    async run(values) {
      const key = which(values);
      if (!key.id) throw new Problem(400, "Give it an id.");
      const body = planText(values, recordText(values));
      // A save replaces the whole schedule. If it changes nothing, an earlier try has arrived.
      const { effect: wouldBe } = await send("PUT", "schedules/-", { ...key, dryRun: true }, body);
      if (wouldBe === "updated" && !old.id) {
        throw new Problem(
          409,
          "A schedule with this id exists already. Give another, or edit that one.",
        );
      } else if (
        wouldBe !== "unchanged" &&
        old.id &&
        planOf(await get("schedules/-", key)) !== planOf(old)
      ) {
        throw new Problem(
          409,
          "someone has changed the schedule since this form was opened. Close it, and edit the new version",
        );
      }
      const { effect } = await send("PUT", "schedules/-", key, body);
      if (!old.id) go("schedule", key);
      return `Schedule ${visible(key.id)} is ${effect}.`;
    },
  };
}

/** @type {(one: Api["Schedule"]) => Step} */
export const backfillForm = ({ id, tenant }) => ({
  title: `Backfill schedule ${visible(id)}`,
  text: "This makes the runs of past times that do not exist, up to 10,000. Both ends are included.",
  fields: [
    { name: "from", label: "From", hint: "Such as 2027-03-01 00:00+01:00" },
    { name: "to", label: "To", value: `${new Date(now()).toISOString().slice(0, 19)}Z` },
  ],
  verb: "Count the runs",
  async run(span) {
    /** @type {(dryRun: boolean) => Promise<number>} */
    const backfill = async (dryRun) =>
      (await send("POST", "schedules/-/backfill", { id, tenant }, { ...span, dryRun })).count;
    const count = await backfill(true);
    if (!count) throw new Problem(409, "no run is missing in that time");
    return {
      title: `Make ${counted(count, "run")} of ${visible(id)}?`,
      text: `They are for the times from ${span.from} to ${span.to}, and are all due at once.`,
      verb: `Make ${counted(count, "run")}`,
      run: async () => `Made ${counted(await backfill(false), "run")}.`,
    };
  },
});
