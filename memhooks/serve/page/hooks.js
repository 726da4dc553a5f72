// What set each recent hook off and what it injected, newest first; and what is muted.

import { pager, range } from "./address.js";
import { breakable, byId, count, el, fill, load, title, warnings, withKey } from "./dom.js";
import { muteButton, packText, row } from "./memories.js";

const MOMENTS = {
  start: "a conversation began",
  prompt: "a prompt",
  tool: "a tool call",
  subagent: "a subagent began",
  before_compaction: "a compaction was due",
  after_compaction: "a compaction ended",
  stop: "a turn ended",
};

export function showHooks(parameters) {
  return load("hooks", parameters, byId("log").parentElement, (answer) => {
    const opened = new Set([...byId("log").querySelectorAll("[open] > summary")].map((summary) => summary.dataset.key));
    const restore = holdInPlace();
    const notes = answer.total
      ? ["Tool calls that brought nothing are not logged.", !answer.capture && ' A prompt\'s words are kept only after "memhooks capture on".']
      : 'No hook has run here yet. "memhooks doctor" checks the wiring.';
    fill(
      byId("log"),
      title("Recent hooks", el("small", range(answer, "hook"))),
      answer.hooks.map((hook) => entry(hook, opened)),
      pager(answer),
      el("p.empty", notes),
    );
    fill(
      byId("mutes"),
      title("Muted", el("small", count(answer.mutes.length, "memory", "memories"))),
      warnings(answer.warnings),
      el("ul", answer.mutes.map((memory) => row(memory, muteButton(memory)))),
      el("p.empty", "A muted memory comes in no hook, pack or warning of yours. Search still finds it."),
    );
    restore();
  });
}

/** New hooks come in at the top, and must not push away the one that is being read. */
function holdInPlace() {
  const topOf = (node) => node.getBoundingClientRect().top;
  const read = scrollY > 0 && [...byId("log").querySelectorAll(".hook")].find((hook) => hook.getBoundingClientRect().bottom > 0)?.firstChild;
  const top = read && topOf(read);
  return () => {
    const same = read && withKey(byId("log"), read.dataset.key);
    if (same) scrollBy(0, topOf(same) - top);
  };
}

function entry(hook, opened) {
  const key = `${hook.time} ${hook.milliseconds} ${hook.event} ${hook.trigger}`;
  const time = new Date(hook.time * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  const given = `${count(hook.memories, "memory", "memories")}, ${count(hook.tokens, "token")}`;
  const cause = hook.prompt ? el("q", hook.prompt) : hook.trigger ? el("span.code", breakable(hook.trigger)) : MOMENTS[hook.moment];
  const facts = [el("span.chip.event", hook.event), el("span", hook.runtime), el("span", time), el("span", `${hook.milliseconds} ms`)];
  const details = el(
    "details.hook",
    el(
      "summary.row",
      { "data-key": key },
      el("div.grow", el("span.text", cause), el("small.facts", facts, hook.delay && el("span.chip.warn", hook.delay))),
      hook.error ? el("span.chip.warn", "failed") : el("small.outcome", hook.tokens ? given : "silent"),
    ),
    hook.error && warnings([hook.error]),
    hook.cited.length && el("ul", hook.cited.map((memory) => row(memory, muteButton(memory)))),
    hook.text && packText(hook.text, hook.cited),
    !hook.text && !hook.error && el("p.empty", hook.tokens ? 'Its text was wiped by "memhooks forget".' : "Nothing was injected."),
  );
  details.open = opened.has(key);
  return details;
}
