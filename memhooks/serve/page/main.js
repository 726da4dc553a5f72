// Following the address, the forms and the keys, and keeping the page live.

import { addressOf, changed, here } from "./address.js";
import { ask, byId, el, load } from "./dom.js";
import { showGraph } from "./graph.js";
import { showHooks } from "./hooks.js";
import { markOpen, reloadMemory, showMemory } from "./panel.js";
import { drawTree, showRoute } from "./routes.js";
import { showSearch } from "./search.js";
import { showWeek } from "./week.js";
import { showWhy } from "./why.js";

const VIEWS = { routes: showRoute, search: showSearch, why: showWhy, graph: showGraph, hooks: showHooks, week: showWeek };
const TYPING_PAUSE_MS = 250;
const POLL_MS = 1500;

const sectionOf = (view) => document.querySelector(`[data-view=${view}]`);
const linkOf = (view) => document.querySelector(`nav a[href^="#${view}"]`);
let timer;
let drawn = ""; // the address of the view on the screen, without its open memory
let depth = null; // how many steps Back lead to that address; null if none do

/** Each entry of the history keeps its scroll position, which the browser would restore before the view is drawn. */
function notePlace() {
  if (changed() === drawn && !document.querySelector("section:not([hidden]) [aria-busy]")) {
    history.replaceState({ depth, scroll: scrollY }, "");
  }
}

async function navigate() {
  clearTimeout(timer);
  const { view, parameters, open } = here();
  if (!Object.hasOwn(VIEWS, view)) return location.replace("#routes");
  const address = changed();
  const isDrawn = address === drawn;
  const isFirst = !drawn;
  const scroll = history.state?.scroll ?? (document.activeElement.dataset.key === "more" ? scrollY : undefined);
  depth = !open ? 0 : history.state ? history.state.depth : isDrawn && depth !== null ? depth + 1 : null;
  history.replaceState({ depth, scroll: isDrawn ? scrollY : scroll }, "");
  if (isDrawn) return showMemory(open);
  for (const other of Object.keys(VIEWS)) {
    sectionOf(other).hidden = other !== view;
    linkOf(other).ariaCurrent = other === view ? "page" : null;
  }
  for (const field of sectionOf(view).querySelectorAll("[name]")) field.value = parameters[field.name] ?? "";
  const filters = sectionOf(view).querySelector("details.filters");
  if (filters) filters.open ||= [...filters.querySelectorAll("[name]")].some((field) => field.value);
  const wasInPager = document.activeElement.closest("nav.pager");
  showMemory(open);
  await show();
  if (address !== drawn) return;
  if (wasInPager) sectionOf(view).querySelector(".row-link, summary.row")?.focus();
  scrollTo(0, scroll ?? 0);
  if (isFirst && scroll === undefined) sectionOf(view).querySelector(".row-link[aria-current]")?.closest("li").scrollIntoView({ block: "nearest" });
}

async function show() {
  const { view, parameters } = here();
  linkOf(view).href = drawn = changed();
  await VIEWS[view](parameters);
  markOpen();
}

function closeMemory() {
  if (depth) history.go(-depth);
  else location.replace(changed());
}

function followForm(form) {
  const { view } = form.closest("[data-view]").dataset;
  const apply = () => {
    depth = 0;
    history.replaceState({ depth }, "", addressOf(view, Object.fromEntries(new FormData(form))));
    showMemory("");
    show();
  };
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", ({ target }) => target.matches("select") && apply());
  form.addEventListener("input", ({ target }) => {
    clearTimeout(timer);
    if (target.matches("input")) timer = setTimeout(apply, TYPING_PAUSE_MS);
  });
}

function followKeys(event) {
  const focused = event.target;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "Escape" && here().open) {
    closeMemory();
  } else if (focused.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  } else if (event.key === "/") {
    document.querySelector("section:not([hidden]) input")?.focus();
  } else if (step && focused.matches(".row, .row-link")) {
    const rows = [...focused.closest("article, aside, #tree").querySelectorAll(".row, .row-link")].filter((row) => row.checkVisibility());
    rows[rows.indexOf(focused) + step]?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function setUpTheme() {
  const button = byId("theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const draw = () => {
    const chosen = (document.documentElement.dataset.theme = localStorage.theme ?? "");
    button.ariaPressed = String(chosen ? chosen === "dark" : system.matches);
  };
  button.addEventListener("click", () => {
    localStorage.theme = button.ariaPressed === "true" ? "light" : "dark";
    draw();
  });
  system.addEventListener("change", draw);
  draw();
}

function loadProject() {
  return load("project", {}, byId("tree"), (project) => {
    document.title = `${project.name} · MemHooks`;
    byId("project").textContent = project.name;
    for (const select of document.querySelectorAll("select")) {
      if (select.length === 1) select.append(...project[`${select.name}s`].map((choice) => el("option", choice)));
    }
    drawTree(project);
  });
}

let known = null;

/** Draw again whatever has changed on the disk since the last look. */
async function catchUp() {
  const now = await ask("changes", {}).catch((error) => void (byId("offline").textContent = error.message));
  if (!now) return;
  const before = byId("offline").textContent ? {} : (known ?? now);
  const has = (name) => now[name] !== before[name];
  const { view } = here();
  known = now;
  byId("offline").textContent = "";
  if (has("tree")) loadProject();
  if (has("mutes")) reloadMemory();
  if (has("mutes") || (has("tree") && view === "routes") || (has("hooks") && ["hooks", "week"].includes(view))) show();
}

async function keepLive() {
  if (!document.hidden) await catchUp();
  setTimeout(keepLive, POLL_MS);
}

history.scrollRestoration = "manual";
setUpTheme();
for (const details of document.querySelectorAll("#hook-files, .filters")) details.open = matchMedia("(min-width: 48rem)").matches;
await Promise.all([catchUp(), loadProject()]);
document.querySelectorAll("form").forEach(followForm);
byId("close").addEventListener("click", closeMemory);
byId("problem").addEventListener("click", ({ target }) => target.replaceChildren());
addEventListener("keydown", followKeys);
addEventListener("hashchange", navigate);
addEventListener("muteschange", catchUp);
for (const moment of ["scrollend", "click", "beforeunload"]) addEventListener(moment, notePlace, { capture: true });
navigate();
setTimeout(keepLive, POLL_MS);
