// The tree of hook files, and the route and pack for one path.

import { changed, missingPath } from "./address.js";
import { breakable, byId, count, el, fill, load, title, warnings } from "./dom.js";
import { packText } from "./memories.js";

const folderOf = (file) => file.split("/").slice(0, -1).join("/");
const isInside = (path, folder) => !folder || path.startsWith(`${folder}/`);

let inPlay = []; // the hook files of the route on the screen

export function drawTree(project) {
  const files = project.hook_files.map((file) => ({ ...file, folder: folderOf(file.path) }));
  const busy = project.busy_directories.map(({ path, commits }) => el("li", row(path, path || "/", count(commits, "commit"))));
  fill(
    byId("tree"),
    files.length ? branches(files, "") : el("p.empty", 'None yet. "memhooks init" writes the first.'),
    busy.length && [el("h2", "Busy, with no hook file"), el("ul", busy)],
    el("h2", "Backends"),
    el("p", project.backends.map((name) => el("span.chip", name))),
  );
  markInPlay();
}

function markInPlay() {
  for (const link of byId("tree").querySelectorAll("[data-source]")) link.ariaCurrent = inPlay.includes(link.dataset.source) ? "true" : null;
}

function branches(files, parent) {
  const below = (top) => files.filter((file) => file.folder !== top.folder && isInside(file.folder, top.folder));
  const nested = new Set(files.flatMap(below));
  const items = files.filter((file) => !nested.has(file)).map((file) => {
    const name = `${file.folder.slice(parent ? parent.length + 1 : 0)}/`;
    const facts = [file.status === "ok" ? count(file.cues, "cue") : file.status, !file.inherits && "cuts off"];
    const link = row(file.folder, name, facts.filter(Boolean).join(", "));
    link.dataset.source = file.path;
    return el("li", link, branches(below(file), file.folder));
  });
  return items.length && el("ul", items);
}

function row(path, name, fact) {
  const choose = () => {
    location.hash = changed({ ...Object.fromEntries(new FormData(document.querySelector("[data-view=routes] form"))), path });
  };
  return el("button.row", { type: "button", onclick: choose, "data-key": path || "/" }, el("span.code", breakable(name)), el("small", fact));
}

export function showRoute(parameters) {
  return load("preview", parameters, byId("route").parentElement, (preview) => {
    inPlay = preview.route.sources;
    markInPlay();
    fill(byId("missing"), missingPath(preview.missing));
    drawRoute(preview.route);
    drawPack(preview);
  });
}

function drawRoute(route) {
  const name = (value) => (typeof value === "string" ? value : (value.name ?? JSON.stringify(value)));
  const sourced = (items) => items.map(({ value, source }) => [name(value), source]);
  const listed = (key) => route[key].map((text) => [text, route.origins[key][text]]);
  const scalars = ["bank", "scope", "sensitivity"].filter((key) => route[key]);
  const groups = Object.entries({
    Cues: route.effective_queries.map((cue) => [cue.query, cue.source, cue.priority !== null && `priority ${cue.priority}`]),
    "Cues not asked": route.omitted_queries.map((cue) => [cue.query, cue.source, cue.reason]),
    Guidance: sourced(route.guidance),
    Entities: sourced(route.entities),
    Resources: sourced(route.resources),
    Tags: listed("tags"),
    "Knowledge pages": listed("knowledge_pages"),
    Excluded: listed("exclude"),
    Anchors: listed("anchors"),
    Settings: scalars.map((key) => [`${key}: ${route[key]}`, route.origins[key]]),
    "Backend options": Object.entries(route.backends).map(([key, value]) => [`${key}: ${JSON.stringify(value)}`]),
    "Withheld by your config": route.withheld.map((file) => [file]),
  }).filter(([, items]) => items.length);
  const item = ([text, ...facts]) => el("li", el("span.text", text), el("small", facts.filter(Boolean).join(" · ")));
  fill(
    byId("route"),
    title("Merged route", el("small", `from ${count(route.sources.length, "hook file")}`)),
    warnings(route.warnings),
    groups.map(([heading, items]) => [el("h3", heading), el("ul.items", items.map(item))]),
    !groups.length && el("p.empty", "No hook file says anything here. History and stored memories still count."),
  );
}

function drawPack({ route, pack, cited, tokens, budget }) {
  const cost = `${count(pack.memories.length, "memory", "memories")}, about ${tokens.toLocaleString("en")} of ${count(budget, "token")}`;
  const meter = el("progress", { value: tokens, max: budget, "aria-label": "Share of the token budget" });
  fill(
    byId("pack"),
    title("Pack", el("small", { id: "cost" }, cost), meter),
    warnings(pack.warnings.filter((line) => !route.warnings.includes(line))),
    pack.text ? packText(pack.text, cited) : el("p.empty", "Nothing to recall. Choose a hook file, or type a path or a prompt."),
  );
}
