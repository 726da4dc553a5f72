// Building the page and asking the server. A string only ever becomes a text node, so a memory cannot be markup.

const SVG_TAGS = ["svg", "line"];

/** `el("p.note", { title: "…" }, "text", child)`. The attributes are optional, and empty children are skipped. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = SVG_TAGS.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
      else if (name.startsWith("--")) node.style.setProperty(name, value); // a `style` attribute would be refused
      else node.setAttribute(name, value);
    }
  }
  return fill(node, ...children);
}

/** If the focus was inside, it goes to whatever now has the same `data-key`, so that a live update does not lose it. */
export function fill(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  if (key) withKey(node, key)?.focus({ preventScroll: true });
  return node;
}

export const withKey = (node, key) => node.querySelector(`[data-key="${CSS.escape(key)}"]`);
export const byId = (id) => document.getElementById(id);
export const figure = (number) => number.toLocaleString("en");
export const count = (number, one, many = `${one}s`) => `${figure(number)} ${number === 1 ? one : many}`;
export const breakable = (path, where = /(?<=\/)/) => path.split(where).map((part) => [part, el("wbr")]);
export const warnings = (lines) => lines.map((line) => el("p.warning", line));
export const title = (heading, ...facts) => el("div.title", el("h2", heading), facts);

/** The server's answer. Whatever goes wrong is thrown as an Error with a message for the user. */
export async function ask(view, parameters, options) {
  const response = await fetch(`api/${view}?${new URLSearchParams(parameters)}`, options).catch(() => {
    throw new Error('No answer. Is "memhooks view" still running?');
  });
  const failure = response.status < 500 ? `The viewer refused that (${response.status}).` : "The viewer failed; its terminal says why.";
  const answer = await response.json().catch(() => ({ error: failure }));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

const pending = new Map();

/** Ask the server and draw its answer, unless a newer question to the same view has overtaken it. */
export async function load(view, parameters, target, draw) {
  pending.get(view)?.abort();
  const request = new AbortController();
  pending.set(view, request);
  target.setAttribute("aria-busy", "true");
  let problem = "";
  try {
    draw(await ask(view, parameters, { signal: request.signal }));
  } catch (error) {
    if (request.signal.aborted) return;
    problem = error.message;
  }
  target.removeAttribute("aria-busy");
  target.classList.toggle("outdated", Boolean(problem));
  target.closest("section, aside, #hook-files").querySelector(".problem").textContent = problem;
}
