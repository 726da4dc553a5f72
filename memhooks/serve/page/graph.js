// A picture of the entities that memories name together, and the memories behind each link.

import { addressOf, changed } from "./address.js";
import { breakable, byId, count, el, figure, fill, load, title, warnings } from "./dom.js";
import { row } from "./memories.js";

const KINDS = ["file", "symbol", "technology", "entity"];
const NAME_PARTS = /(?<=[/_])|(?=\.)|(?<=[a-z\d])(?=[A-Z])/;
const MORE = 20;
const LINKS_PER_NODE = 2;
const MOST = 1000;
const addressFor = (node) => addressOf("graph", { entity: node.name });
const memories = (number) => count(number, "memory", "memories");

export function showGraph(parameters) {
  return load("graph", parameters, byId("graph"), (found) => {
    const nodes = found.entity ? found.neighbours : found.entities;
    const shown = `${nodes.length < found.total ? `${figure(nodes.length)} of ` : ""}`;
    const total = found.entity ? count(found.total, "neighbour") : count(found.total, "entity", "entities");
    const more = nodes.length < Math.min(found.total, MOST) && changed({ limit: Math.min(nodes.length + MORE, MOST) });
    const drawing = found.status === "ok" ? picture(found.entity, nodes, found.links) : el("ul", nodes.map((node) => el("li", heading(node))));
    fill(
      byId("graph"),
      el(
        "article.card",
        title(found.entity?.name ?? (parameters.entity || "Best connected"), el("small", shown + total)),
        warnings([found.message, ...found.warnings].filter(Boolean)),
        drawing,
        more && el("p.pager", el("a.button", { href: more, "data-key": "more" }, "Show more")),
      ),
      found.neighbours.length && el("article.card", title("Named together in"), el("ul.evidence", found.neighbours.map(evidence))),
    );
  });
}

/** Two arcs, with a row for each node, so that no two names overlap at any width. Places are percentages. */
function picture(centre, nodes, links) {
  const pairs = Math.ceil(nodes.length / 2);
  const rows = pairs + (centre ? 1 : 0);
  const middle = centre ? Math.ceil(pairs / 2) : rows; // the centre's own row
  const heightOf = (row) => ((row + 0.5) / rows) * 100;
  const places = new Map(
    nodes.map((node, at) => {
      const pair = Math.floor(at / 2);
      const y = heightOf(pair < middle ? pair : pair + 1);
      const reach = 5 + 14 * Math.sin((Math.PI * y) / 100);
      return [node.name, { x: at % 2 ? 50 + reach : 50 - reach, y }];
    }),
  );
  if (centre) places.set(centre.name, { x: 50, y: heightOf(middle) });
  const touches = (link, name) => link.from === name || link.to === name;
  const isSpoke = (link) => touches(link, centre?.name);
  // All links at once are a hairball, so the weaker ones show only while their node is pointed at.
  const ranked = links.filter((link) => !isSpoke(link)).sort((a, b) => b.shared - a.shared);
  const strong = new Set(nodes.flatMap((node) => ranked.filter((link) => touches(link, node.name)).slice(0, centre ? 0 : LINKS_PER_NODE)));
  const most = links.reduce((largest, link) => Math.max(largest, !centre || isSpoke(link) ? link.shared : 0), 1);
  const lines = links.map((link) => {
    const { from, to, shared } = link;
    const [a, b] = [places.get(from), places.get(to)];
    const ends = { x1: `${a.x}%`, y1: `${a.y}%`, x2: `${b.x}%`, y2: `${b.y}%`, "stroke-width": 0.7 + 3 * Math.min(shared / most, 1) };
    return el(isSpoke(link) || strong.has(link) ? "line.strong" : "line", ends);
  });
  const light = (name) => lines.forEach((line, at) => line.classList.toggle("lit", touches(links[at], name)));
  const dot = (node) => {
    const { x, y } = places.get(node.name);
    const side = node === centre ? "centre" : x < 50 ? "left" : "right";
    const on = () => light(node.name);
    const off = () => light(null);
    const attributes = { href: addressFor(node), title: `${node.name}: ${node.kind}, ${memories(node.memories)}`, "--x": `${x}%`, "--y": `${y}%` };
    return el(`a.node.${side}.${node.kind}`, { ...attributes, onmouseenter: on, onfocus: on, onmouseleave: off, onblur: off }, el("span", breakable(shortName(node, nodes), NAME_PARTS)));
  };
  return [
    el("div.picture", { "--rows": rows }, el("svg", { "aria-hidden": "true" }, lines), centre && dot(centre), nodes.map(dot)),
    el("p.facts.legend", KINDS.map((kind) => el(`small.kind.${kind}`, kind)), el("small", "Thicker lines share more memories. Point at a name for all of its links.")),
  ];
}

/** A file by as much of its path's end as tells it from the others. */
function shortName(node, nodes) {
  if (node.kind !== "file") return node.name;
  const endings = node.name.split("/").map((_, at, parts) => parts.slice(-at - 1).join("/"));
  return endings.find((end) => nodes.every((other) => other === node || !`/${other.name}`.endsWith(`/${end}`))) ?? node.name;
}

function heading(node) {
  const fact = node.shared ? `${memories(node.shared)} in common` : memories(node.memories);
  return el("a.row", { href: addressFor(node) }, el(`span.code.grow.kind.${node.kind}`, node.name), el("small.outcome", fact));
}

function evidence(node) {
  return el("li", heading(node), el("ul", node.evidence.map((memory) => row(memory))));
}
