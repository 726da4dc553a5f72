// What recent hooks injected, newest first.

import { byId, count, el, fill, load, packText, warnings } from "./dom.js";

export function showHooks() {
  load("hooks", {}, byId("log"), ({ hooks }) => {
    const tokens = hooks.reduce((sum, hook) => sum + hook.tokens, 0);
    const refresh = el("button", { type: "button", onclick: showHooks }, "Refresh");
    const hadFocus = byId("log").contains(document.activeElement);
    fill(
      byId("log"),
      el("div.title", el("h2", "Recent hooks"), el("small", `${count(tokens, "token")} in ${count(hooks.length, "hook")}`), refresh),
      hooks.map(entry),
      el("p.empty", hooks.length ? "Tool calls that brought nothing are not logged." : 'No hook has run here yet. "memhooks doctor" checks the wiring.'),
    );
    if (hadFocus) refresh.focus();
  });
}

function entry(hook) {
  const given = `${count(hook.memories, "memory", "memories")}, ${count(hook.tokens, "token")}`;
  return el(
    "details",
    el(
      "summary.row",
      el("small", new Date(hook.time * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })),
      el("span.chip", hook.runtime),
      el("span.grow", hook.event),
      hook.delay && el("span.chip.warn", hook.delay),
      hook.error ? el("span.chip.warn", "failed") : hook.text ? el("span", given) : el("small", "silent"),
      el("small.duration", `${hook.milliseconds} ms`),
    ),
    hook.error ? warnings([hook.error]) : hook.text ? packText(hook.text) : el("p.empty", "Nothing was injected."),
  );
}
