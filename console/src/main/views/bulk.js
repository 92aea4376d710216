// Retries or cancels many tasks, and never more than the reader has confirmed.
import { perform } from "../core/actions.js";
import { identity } from "../core/address.js";
import { asProblem, get, Problem, send, sendUpTo } from "../core/api.js";
import { html } from "../core/lit.js";
import { facts, when } from "../parts/cards.js";
import { counted, number, visible } from "../parts/words.js";
import { APPLIES, FINAL } from "./task-states.js";

/** Open tasks come and go. So up to this many are named in the question, and exactly those are acted on. */
const MOST_NAMED = 200;

const WORDS = {
  retry: { verb: "Retry", done: "Retried", past: "retried" },
  cancel: { verb: "Cancel", done: "Cancelled", past: "cancelled" },
};

/** @type {Record<string, string>} */
const LABELS = {
  state: "State",
  tenant: "Tenant",
  pool: "Pool",
  type: "Type",
  orderingKey: "Ordering key",
  signature: "Error",
};

const CASCADE = html`<p>
  A task's open children are cancelled with it, and so are the tasks that depend on it.
</p>`;

/** @typedef {keyof typeof WORDS} Verb */

/** @type {(verb: Verb) => Problem} */
const noneApplies = (verb) =>
  new Problem(409, `none of these tasks is ${APPLIES[verb].join(" or ")} now`);

/**
 * Asks about the tasks that were selected in a list.
 * @type {(verb: Verb, selection: Api["Task"][], done: () => void) => Promise<void>}
 */
export const actOnSelection = (verb, selection, done) =>
  perform({
    title: `${WORDS[verb].verb} the selected tasks`,
    verb: WORDS[verb].verb,
    run: async () => oneByOne(verb, selection, done),
  });

/**
 * @param {Verb} verb
 * @param {Api["Task"][]} tasks
 * @returns {Step}
 */
function oneByOne(verb, tasks, done = () => {}) {
  const words = WORDS[verb];
  // The earliest goes first, so that the tasks of a key keep their order.
  const place = (/** @type {Api["Task"]} */ task) => `${task.runAt} ${task.endedAt ?? "open"}`;
  const left = tasks
    .filter((task) => APPLIES[verb].includes(task.state))
    .sort((a, b) => place(a).localeCompare(place(b)));
  const total = left.length;
  if (!total) throw noneApplies(verb);
  const early = verb === "retry" ? left.filter((task) => task.state === "scheduled").length : 0;
  let [changed, stopping] = [0, 0];
  /** @type {string[]} */
  const refusals = [];
  const summary = () =>
    `${words.done} ${counted(changed, "task")}${stopping ? `, and told the workers of ${number(stopping)} more to stop` : ""}`;
  return {
    title: `${words.verb} ${counted(total, "task")}?`,
    text: html`<ul class="names" tabindex="0">
        ${left.map((task) => html`<li>${visible(task.id)} (${task.state})</li>`)}
      </ul>
      ${when(verb === "cancel", () => CASCADE)}
      ${when(early, () => html`<p>Not due yet: ${number(early)}. They will be due now.</p>`)}
      ${when(total < tasks.length, () => html`<p>Left out, since they cannot be ${words.past} in their state: ${tasks.length - total}.</p>`)}`,
    verb: `${words.verb} ${counted(total, "task")}`,
    danger: verb === "cancel",
    async run(_values, _form, signal) {
      for (; left.length && !signal.aborted; left.shift()) {
        const task = { ...identity(left[0]), stale: true };
        try {
          const { state } = await (verb === "retry"
            ? send("POST", "tasks/-/retry", task)
            : send("DELETE", "tasks/-", task));
          if (verb === "cancel" && state === "running") stopping++;
          else changed++;
        } catch (error) {
          const { status, message } = asProblem(error);
          // The tasks that are left stay for the next try.
          if (status !== 404 && status !== 409)
            throw new Problem(status, `${message} (${left.length} of ${total} are left)`);
          refusals.push(message);
        }
      }
      done();
      const outcome = `${summary()}.${left.length ? ` Stopped with ${number(left.length)} left.` : ""}`;
      if (!refusals.length) return outcome;
      if (signal.aborted) throw new Problem(409, `${refusals.join("; ")}. ${outcome}`);
      return {
        title: `${counted(refusals.length, "task")} of ${total} could not be ${words.past}`,
        text: html`<ul class="names fault" tabindex="0">
            ${refusals.map((one) => html`<li>${one}</li>`)}
          </ul>
          <p>${outcome}</p>`,
        verb: "Done",
        run: async () => outcome,
      };
    },
  };
}

/**
 * Counts the tasks that match a filter, and asks about so many.
 * @param {Verb} verb
 * @param {Values} values
 */
export function actOnMatches(verb, values) {
  const words = WORDS[verb];
  const filter = Object.fromEntries(
    Object.entries(values).filter(([name, value]) => name !== "cursor" && value),
  );
  // Whoever names no state does not mean that next month's tasks should run today.
  if (!filter.lateBy)
    filter.state ??= verb === "retry" ? "dead,cancelled,expired" : APPLIES.cancel.join(",");
  const final = !filter.lateBy && filter.state.split(",").every((state) => FINAL.includes(state));
  /** @type {Step} */
  const counting = {
    title: `${words.verb} the tasks that match`,
    verb: "Count them again",
    async run(_values, _form, signal) {
      /** @type {Api["Tasks"]} */
      const first = await get("tasks", { ...filter, limit: final ? 1 : MOST_NAMED });
      if (!final && !first.cursor) return oneByOne(verb, first.tasks);
      // Final tasks come newest first. None that ends after this one may join them while the question is open.
      const newest = final && first.tasks[0]?.endedAt;
      const fixed = newest
        ? { ...filter, to: new Date(Date.parse(newest) + 1).toISOString() }
        : filter;
      const body = { action: verb, filter: fixed };
      const { count } = await sendUpTo("bulk", body, Infinity, signal);
      if (!count) throw noneApplies(verb);
      return {
        title: `${words.verb} ${counted(count, "task")}?`,
        text: html`${facts(Object.fromEntries(Object.entries(filter).map(([name, value]) => [LABELS[name] ?? name, visible(value)])))}
        ${when(verb === "cancel", () => CASCADE)}
        ${when(!newest, () => html`<p>No more than this number are ${words.past}. But a task that comes to match before you confirm may take the place of one of them.</p>`)}`,
        verb: `${words.verb} ${counted(count, "task")}`,
        danger: verb === "cancel",
        afterFailure: counting,
        async run(_values, _form, signal) {
          const { count: acted } = await sendUpTo("bulk", body, count, signal);
          const rest = signal.aborted ? " It was stopped there." : " The others no longer matched.";
          return `${words.done} ${counted(acted, "task")}.${acted < count ? rest : ""}`;
        },
      };
    },
  };
  perform(counting);
}
