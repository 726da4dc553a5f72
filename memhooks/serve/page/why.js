// The story of some lines, oldest first.

import { byId, count, el, fill, load, warnings } from "./dom.js";

export function showWhy(parameters) {
  load("why", parameters, byId("story"), (story) => {
    if (!story.path) return fill(byId("story"), el("p.empty", "Name a file and its lines, to see how they came to be."));
    const lines = story.end > story.start ? `${story.start}-${story.end}` : story.start;
    return fill(
      byId("story"),
      el("div.title", el("h2", `${story.path}:${lines}`), el("small", `${count(story.memories.length, "entry", "entries")}, oldest first`)),
      el("pre.lines", story.code.join("\n")),
      warnings(story.notes),
      el("ul.story", story.memories.map(entry)),
    );
  });
}

function entry(memory) {
  const changed = (line) => el(line.startsWith("+") ? "span.added" : "span.removed", `${line}\n`);
  return el(
    "li",
    el(
      "p",
      el("small", memory.date ?? "now"),
      el("span.chip", memory.type),
      el("strong", memory.why),
      memory.status && el("span.chip.warn", memory.status),
      el("small.code", memory.ref),
    ),
    el("pre.prose", memory.excerpt),
    memory.change.length && el("pre.lines", memory.change.map(changed)),
  );
}
