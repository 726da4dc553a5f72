// Search results, and one memory in full with what came around it.

import { byId, count, el, fill, load, warnings } from "./dom.js";

export function showSearch(parameters) {
  load("search", parameters, byId("results"), (found) => {
    byId("memory").hidden = true;
    fill(
      byId("results"),
      el("div.title", el("h2", parameters.query ? "Best matches" : "Newest"), el("small", count(found.memories.length, "result"))),
      warnings(found.warnings),
      found.memories.length ? rows(found.memories) : el("p.empty", "Nothing found."),
    );
  });
}

function rows(memories) {
  const row = (memory) =>
    el(
      "button.row.result",
      { type: "button", "data-ref": memory.ref, onclick: () => showMemory(memory.ref) },
      el("span.text", memory.text),
      el("small", facts(memory)),
    );
  return el("ul", memories.map((memory) => el("li", row(memory))));
}

function facts(memory) {
  return [
    el("span.chip", memory.type || memory.backend),
    memory.status && el("span.chip.warn", memory.status),
    `${memory.date ?? "undated"} · `,
    el("span.code", memory.ref),
  ];
}

function showMemory(ref) {
  const panel = byId("memory");
  load("memory", { ref }, panel, ({ memory, timeline }) => {
    const hadFocus = panel.contains(document.activeElement);
    const pathLink = (path) => el("a.chip.code", { href: `#routes?${new URLSearchParams({ path })}` }, path);
    fill(
      panel,
      el("div.title", el("h2", "Memory"), el("small", facts(memory))),
      el("pre.prose", memory.text),
      el("p", memory.paths.map(pathLink), memory.tags.map((tag) => el("span.chip", `#${tag}`))),
      memory.type !== "commit" && el("small.code", memory.source),
      el("h3", "Before and after"),
      warnings(timeline.warnings),
      rows(timeline.memories),
    );
    panel.hidden = false;
    for (const row of document.querySelectorAll("[data-ref]")) row.ariaCurrent = row.dataset.ref === ref ? "true" : null;
    if (hadFocus) panel.querySelector("[aria-current]")?.focus();
    panel.firstChild.scrollIntoView({ block: "nearest" });
  });
}
