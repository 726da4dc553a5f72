// How a memory looks wherever it is named: as a link, as a row of a list, or in a pack.

import { changed } from "./address.js";
import { ask, byId, el } from "./dom.js";

// In words of ours, such as a status: a short hash, an excerpt of a conversation, or a record's successor.
const IDS = /((?<![\w/.#-])[0-9a-f]{8}(?![\w/#-])|(?<![\w/.:-])[\w.-]+#\d+[a-z]?\b|(?<=superseded by )[^\s;\]]+)/;
const FULL_HASH = /((?<![\w/.-])[0-9a-f]{40}\b)/;

export function link(ref, selector = "a", ...children) {
  return el(selector, { href: changed({ open: ref }), "data-ref": ref, "data-key": ref }, children.length ? children : ref);
}

const linked = (text, pattern) => text.split(pattern).map((part, at) => (at % 2 ? link(part) : part));
export const withIds = (text) => linked(text, IDS);
export const prose = (text) => el("pre.prose", linked(text, FULL_HASH));

export function chips(memory) {
  return [
    memory.type && el("span.chip", memory.type),
    memory.backend && memory.backend !== "local" && el("span.chip", memory.backend),
    memory.personal && el("span.chip.own", { title: "Kept on this machine, for you alone" }, "personal"),
    memory.importance && memory.importance !== "medium" && el("span.chip", `${memory.importance} importance`),
    memory.status && el("span.chip.warn", withIds(memory.status)),
    memory.muted && !memory.status?.endsWith("muted") && el("span.chip.warn", "muted"),
  ];
}

/** The whole row opens the memory; `extras` stand at its end. */
export function row(memory, ...extras) {
  const text = memory.text ?? memory.title;
  const facts = el("small.facts", chips(memory), memory.date && el("span", memory.date), text && el("span.code", memory.ref));
  const body = el("div.grow", link(memory.ref, "a.row-link", text || memory.ref), facts);
  return el(memory.personal ? "li.memory.personal" : "li.memory", body, extras);
}

export function muteButton({ ref, muted }) {
  const [action, label] = muted ? ["unmute", "Unmute"] : ["mute", "Mute"];
  const press = async () => {
    try {
      await ask(action, { ref }, { method: "POST" });
      byId("problem").textContent = "";
      dispatchEvent(new Event("muteschange"));
    } catch (error) {
      byId("problem").textContent = error.message;
    }
  };
  return el("button.mute", { type: "button", onclick: press, "data-key": `mute ${ref}`, "aria-label": `${label} ${ref}` }, label);
}

/** Injected text exactly as it is, with the quoted lines set off from our own. `cited` are the memories that it names. */
export function packText(text, cited) {
  const drawn = (line) => {
    if (line.startsWith(">")) return el("span.quoted", `${line}\n`);
    const number = line.match(/^\d+\. /)?.[0];
    const memory = number && cited.find((one) => line.startsWith(`${number}${one.cited}, `));
    if (!memory) return el("span.framing", withIds(`${line}\n`));
    const rest = `${line.slice(number.length + memory.cited.length)}\n`;
    return el(memory.personal ? "span.citation.personal" : "span.citation", number, link(memory.ref, "a", memory.cited), withIds(rest));
  };
  return el("pre.pack", text.split("\n").map(drawn));
}
