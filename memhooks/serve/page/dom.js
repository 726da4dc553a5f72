// Building the page and asking the server. A string only ever becomes a text node, so a memory cannot be markup.

/** `el("p.note", { title: "…" }, "text", child)`. The attributes are optional, and empty children are skipped. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name === "onclick") node.addEventListener("click", value);
      else node.setAttribute(name, value);
    }
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const byId = (id) => document.getElementById(id);
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
export const warnings = (lines) => lines.map((line) => el("p.warning", line));

/** Injected text exactly as it is, with the quoted lines set off from our own. */
export function packText(text) {
  const kind = (line) => (line.startsWith(">") ? "quoted" : /^\d+\. /.test(line) ? "citation" : "framing");
  return el("pre.pack", text.split("\n").map((line) => el(`span.${kind(line)}`, `${line}\n`)));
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
    const response = await fetch(`api/${view}?${new URLSearchParams(parameters)}`, { signal: request.signal });
    const answer = response.status < 500 ? await response.json() : { error: "The viewer failed; its terminal says why." };
    if (answer.error) problem = answer.error;
    else draw(answer);
  } catch (error) {
    if (request.signal.aborted) return;
    problem = `No answer (${error.message}). Is "memhooks view" still running?`;
  }
  target.removeAttribute("aria-busy");
  target.classList.toggle("outdated", Boolean(problem));
  byId("problem").textContent = problem;
}
