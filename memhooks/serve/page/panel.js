// The open memory, in full and with what came around it: beside the view, or over it where there is no room.

import { addressOf, here } from "./address.js";
import { breakable, byId, count, el, figure, fill, load, warnings, withKey } from "./dom.js";
import { chips, muteButton, prose, row } from "./memories.js";

const FIRST_PATHS = 12;
const narrow = matchMedia("(max-width: 62rem)");
const panel = byId("memory");
let opener = null;
let openRef = "";

/** With no `ref`, it closes, and the focus goes back to where it came from. */
export function showMemory(ref) {
  const { activeElement } = document;
  const section = document.querySelector("section:not([hidden])");
  if (ref && !panel.contains(activeElement)) opener = activeElement.dataset.ref ? activeElement : null;
  const wasOpen = openRef;
  openRef = ref;
  panel.hidden = !ref;
  cover();
  markOpen();
  if (ref) {
    if (!wasOpen) fill(byId("memory-body"));
    fill(panel.querySelector(".problem"));
    panel.scrollTop = 0;
    panel.focus({ preventScroll: true });
    return reloadMemory();
  }
  if (wasOpen && !activeElement.form) {
    (section.contains(opener) ? opener : withKey(section, opener?.dataset.key ?? wasOpen))?.focus();
  }
}

export function reloadMemory() {
  return openRef && load("memory", { ref: openRef, query: here().parameters.query ?? "" }, byId("memory-body"), draw);
}

export function markOpen() {
  for (const link of document.querySelectorAll("[data-ref]")) link.ariaCurrent = link.dataset.ref === openRef ? "true" : null;
}

function cover() {
  for (const node of document.querySelectorAll("header, main")) node.inert = Boolean(openRef) && narrow.matches;
}

function draw({ memory, timeline }) {
  const isCommit = memory.source === `commit ${memory.ref}`;
  const isExcerpt = memory.type === "conversation" && memory.ref.includes("#"); // it lists only the files that it is most about
  const isOutput = memory.backend === "local" && memory.type === "output"; // folded, and never recalled
  fill(
    byId("memory-body"),
    el("div.title", el("small.facts.grow", chips(memory), memory.date, el("span.code", memory.ref)), !isOutput && muteButton(memory)),
    isOutput ? el("pre.code", memory.text) : prose(memory.text),
    el("p.facts", memory.tags.map((tag) => el("span.chip", `#${tag}`))),
    !isCommit && memory.source !== memory.ref && el("p", el("small.code", memory.source)),
    memory.paths.length && paths(memory.paths, isExcerpt ? "closest path" : "path"),
    (timeline.memories.length || timeline.warnings.length) && el("h3", "Before and after"),
    warnings(timeline.warnings),
    el("ul", timeline.memories.map((near) => row(near))),
  );
  panel.classList.toggle("personal", memory.personal);
  markOpen();
}

function paths(all, noun) {
  const list = (some) => el("ul.paths", some.map((path) => el("li", el("a.code", { href: addressOf("routes", { path }) }, breakable(path)))));
  const rest = all.slice(FIRST_PATHS);
  return [
    el("h3", count(all.length, noun)),
    list(all.slice(0, FIRST_PATHS)),
    rest.length && el("details.more", el("summary", `${figure(rest.length)} more`), list(rest)),
  ];
}

narrow.addEventListener("change", cover);
