// The address holds the view and its form, so that Back, reloading and bookmarks all work.

import { byId, el, load } from "./dom.js";
import { showHooks } from "./hooks.js";
import { drawTree, showRoute } from "./routes.js";
import { showSearch } from "./search.js";
import { showWhy } from "./why.js";

const VIEWS = { routes: showRoute, search: showSearch, why: showWhy, hooks: showHooks };
const TYPING_PAUSE_MS = 250;

const sectionOf = (view) => document.querySelector(`[data-view=${view}]`);
const linkOf = (view) => document.querySelector(`nav a[href^="#${view}"]`);
let timer;

function navigate() {
  clearTimeout(timer);
  const [name, query] = location.hash.slice(1).split("?");
  const view = Object.hasOwn(VIEWS, name) ? name : "routes";
  const parameters = new URLSearchParams(query);
  for (const other of Object.keys(VIEWS)) {
    sectionOf(other).hidden = other !== view;
    linkOf(other).ariaCurrent = other === view ? "page" : null;
  }
  for (const field of sectionOf(view).querySelectorAll("[name]")) field.value = parameters.get(field.name) ?? "";
  show(view, parameters);
}

function show(view, parameters) {
  linkOf(view).href = `#${view}?${parameters}`;
  VIEWS[view](Object.fromEntries(parameters));
}

function followForm(form) {
  const { view } = form.closest("[data-view]").dataset;
  const apply = () => {
    const parameters = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", `#${view}?${parameters}`);
    show(view, parameters);
  };
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE_MS);
  });
}

function followKeys(event) {
  const focused = event.target;
  if (focused.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/") {
    document.querySelector("section:not([hidden]) input")?.focus();
  } else if (step && focused.matches(".row")) {
    const rows = [...focused.closest("article, aside").querySelectorAll(".row")];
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

setUpTheme();
await load("project", {}, byId("tree"), (project) => {
  document.title = `${project.name} · MemHooks`;
  byId("project").textContent = project.name;
  document.querySelector("select").append(...project.types.map((type) => el("option", type)));
  drawTree(project);
});
document.querySelectorAll("form").forEach(followForm);
addEventListener("keydown", followKeys);
addEventListener("hashchange", navigate);
navigate();
