// The story of some lines, oldest first.

import { byId, count, el, fill, load, title, warnings } from "./dom.js";
import { chips, link, prose, withIds } from "./memories.js";

export function showWhy(parameters) {
  return load("why", parameters, byId("story"), (story) => {
    if (!story.path) return fill(byId("story"), el("p.empty", "Name a file and its lines, to see how they came to be."));
    const lines = story.end > story.start ? `${story.start}-${story.end}` : story.start;
    return fill(
      byId("story"),
      title(`${story.path}:${lines}`, el("small", `${count(story.memories.length, "entry", "entries")}, oldest first`)),
      el("pre.lines", story.code.join("\n")),
      warnings(story.notes),
      el("ul.story", story.memories.map(entry)),
    );
  });
}

function entry(memory) {
  const changed = (line) => el(line.startsWith("+") ? "span.added" : "span.removed", `${line}\n`);
  return el(
    memory.personal ? "li.personal" : "li",
    el(
      "p",
      el("small", memory.date ?? "now"),
      el("strong", withIds(memory.why)),
      chips(memory),
      memory.ref && link(memory.ref, "a.code"),
    ),
    prose(memory.excerpt),
    memory.change.length && el("pre.lines", memory.change.map(changed)),
  );
}
