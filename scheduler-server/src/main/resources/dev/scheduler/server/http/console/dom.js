// The parts that views are made of. Text only ever becomes a text node, never markup.
import { query } from "./api.js";

const TONES = {
  green: "ok succeeded up active made on-time finding-cleared instance-joined worker-joined partition-running",
  blue: "running ready starting settings-changed",
  amber: `degraded retrying paused skipped missed draining leaving recovering reconciling waiting backing-off
    finding-raised gc-pause sweeper-repair actor-restarted`,
  red: "dead failed fatal lost timed-out unreachable unowned instance-lost worker-lost actor-escalated damage",
  violet: "arriving suspended",
};

export const tone = (word) => Object.keys(TONES).find((name) => TONES[name].split(/\s+/).includes(word)) ?? "grey";

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** An element such as "div.card", with properties if the first argument is a plain object. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  element.append(...present(children));
  return element;
}

export const href = (view, values = {}) => `#/${view}${query(values)}`;
export const link = (text, view, values) => h("a", { href: href(view, values) }, text);
export const taskLink = ({ id, tenant, orderingKey }) =>
  link(id, "task", { id, tenant, orderingKey: orderingKey ?? undefined });
export const badge = (word, colour = tone(word)) => h(`span.badge.${colour}`, word);
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const empty = (text) => h("p.empty", text);
export const number = (value) => value?.toLocaleString("en", { maximumFractionDigits: value < 100 ? 1 : 0 }) ?? "?";
export const json = (value) => h("pre", { tabIndex: 0 }, JSON.stringify(value, null, 2));

export function duration(ms) {
  const units = [[864e5, "d"], [36e5, "h"], [6e4, "min"], [1e3, "s"]];
  const [size, unit] = units.find(([least]) => ms >= least) ?? [1, "ms"];
  return `${number(ms / size)} ${unit}`;
}

/** A time in UTC, as logs and the command have it, with its distance from now as the tooltip. */
export function time(text, precise = false) {
  if (!text) return "";
  const ago = Date.now() - Date.parse(text);
  const day = text.slice(0, 10) === new Date().toISOString().slice(0, 10) ? "" : `${text.slice(0, 10)} `;
  const title = `${text}, ${ago < 0 ? `in ${duration(-ago)}` : `${duration(ago)} ago`}`;
  return h("time", { dateTime: text, title }, `${day}${text.slice(11, precise ? 23 : 19)}Z`);
}

/** A sentence of the service's, with the commands in it set apart. */
export const sentence = (text) =>
  h("p", text.split(/(?<=: )((?:scheduler|nodetool) .*?)(?= - |$)/).map((part, at) => (at % 2 ? h("code", part) : part)));

/** A table from an object of headings and the functions that give their cells. */
export function table(rows, columns, ifEmpty) {
  if (!rows.length) return empty(ifEmpty);
  return h("table",
    h("thead", h("tr", Object.keys(columns).map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", rows.map((row) => h("tr", Object.values(columns).map((cell) => h("td", cell(row)))))));
}

export const facts = (fields) =>
  h("dl", Object.entries(fields).filter(([, value]) => value || value === 0).map(([name, value]) => [h("dt", name), h("dd", value)]));

/** A bar that covers a stretch of its track, given in fractions. */
export function bar(width, colour, from = 0) {
  const fill = h(`span.${colour}`);
  Object.assign(fill.style, { left: `${Math.min(99, 100 * from)}%`, width: `${100 * width}%` });
  return h("span.bar", fill);
}

let noticeTimer;

export function notice(text) {
  const element = document.getElementById("notice");
  element.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => element.replaceChildren(), 8000);
}

/** A button whose work gives a sentence to show. The view is loaded again afterwards. */
export function action(label, work) {
  let working = false;
  return h("button", {
    type: "button",
    async onclick() {
      if (working) return;
      working = true;
      notice((await work().catch((problem) => problem.message)) ?? "");
      working = false;
      dispatchEvent(new Event("refresh"));
    },
  }, label);
}

/** A form that puts its values into the view's address. A field is a label, or a label and its choices. */
export function filters(view, values, fields) {
  const control = (name, [label, choices]) =>
    h("label", label, choices
      ? h("select", { name }, ["", ...new Set([...choices, values[name] ?? ""])].filter((one, at) => one || !at)
          .map((value) => h("option", { value, selected: value === values[name] }, value || "any")))
      : h("input", { name, value: values[name] ?? "", autocomplete: "off" }));
  return h("form.filters", {
    onsubmit(event) {
      event.preventDefault();
      location.hash = href(view, Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value)));
    },
  }, Object.entries(fields).map(([name, field]) => control(name, [field].flat())), h("button", "Show"));
}

export const nextPage = (view, values, cursor) => cursor && h("p", link("Next page", view, { ...values, cursor }));
