// Shows the view that the address names, and keeps it fresh.
import { signedIn, signIn, signOut } from "./api.js";
import { actors, cluster, events } from "./cluster.js";
import { card, empty, h, href, link } from "./dom.js";
import { failures } from "./failures.js";
import { overview } from "./overview.js";
import { pool, pools } from "./pools.js";
import { schedule, schedules } from "./schedules.js";
import { task, tasks } from "./tasks.js";

const REFRESH_MS = 3000;
const FOCUSABLE = "a, button, summary, pre";
const VIEWS = new Map(Object.entries({ "": overview, tasks, task, failures, pools, pool, schedules, schedule, cluster, actors, events }));
const unknown = () => ({ title: "No such view", load: async () => card("", link("Go to the overview", "")) });

const main = document.querySelector("main");
let refresh = () => {};

/** Replaces what is shown, and keeps the focus, the open sections and the scrolling where they were. */
function replace(region, content) {
  const fresh = h("div", content);
  const [before, after] = [region, fresh].map((root) => [...root.querySelectorAll("details")]);
  after.forEach((details, at) => (details.open = before[at]?.open ?? false));
  if (fresh.innerHTML === region.innerHTML) return;
  const old = [...region.querySelectorAll(FOCUSABLE)];
  const focused = old.indexOf(document.activeElement);
  const scrolled = old.map((element) => element.scrollTop);
  region.replaceChildren(...fresh.childNodes);
  const now = region.querySelectorAll(FOCUSABLE);
  now.forEach((element, at) => scrolled[at] && (element.scrollTop = scrolled[at]));
  now[focused]?.focus({ preventScroll: true });
}

function askForToken() {
  const field = h("input", { type: "password", required: true, pattern: "[ -~]+", autocomplete: "current-password" });
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(field.value.trim());
    show();
  };
  main.replaceChildren(h("h1", "Sign in"), card("",
    h("p", signedIn() ? "The service does not know that token." : "This service needs a viewer's or an admin's token."),
    h("form.filters", { onsubmit }, h("label", "Token", field), h("button", "Sign in"))));
  signOut();
  document.getElementById("leave").hidden = true;
  field.focus();
}

function show() {
  document.getElementById("leave").hidden = !signedIn();
  const [, name, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const view = (VIEWS.get(name) ?? unknown)(Object.fromEntries(new URLSearchParams(search)));
  const trouble = h("div.stack", { role: "alert" });
  const region = h("div.stack", empty("Loading…"));
  main.replaceChildren(h("h1", view.title), view.form ?? "", h("div.stack", trouble, region));
  trouble.hidden = true;
  document.title = `${view.title} · Scheduler`;
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === href(view.section ?? name) ? "page" : null;
  }
  let timer;
  let turn = 0;
  let loaded = false;
  refresh = async function load() {
    clearTimeout(timer);
    const own = ++turn;
    // Text that someone is selecting must stay, and a hidden tab needs nothing.
    if (!loaded || !(document.hidden || String(getSelection()))) {
      const outcome = await view.load().catch((problem) => problem);
      if (own !== turn || !region.isConnected) return;
      if (outcome.status === 401) return askForToken();
      const failed = outcome instanceof Error;
      trouble.hidden = !failed;
      const title = outcome.status === 404 ? "Not found" : loaded ? "What is shown below is out of date" : "This cannot be shown";
      replace(trouble, failed && h("section.card.toned.red", h("h2", title), h("p", outcome.message)));
      if (!failed || !loaded) replace(region, !failed && outcome);
      loaded ||= !failed;
    }
    timer = setTimeout(() => region.isConnected && load(), REFRESH_MS);
  };
  refresh();
}

document.getElementById("leave").onclick = () => {
  signOut();
  show();
};
document.getElementById("skip").onclick = () => main.focus();
document.getElementById("find").onsubmit = (event) => {
  event.preventDefault();
  location.hash = href("task", { id: new FormData(event.target).get("id").trim() });
  event.target.reset();
};
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    document.querySelector("#find input").focus();
  }
});
addEventListener("refresh", () => refresh());
addEventListener("hashchange", () => {
  show();
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
});
show();
