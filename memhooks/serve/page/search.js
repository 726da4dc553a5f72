// Search results, a page at a time.

import { missingPath, pager, range } from "./address.js";
import { byId, el, fill, load, title, warnings } from "./dom.js";
import { row } from "./memories.js";

export function showSearch(parameters) {
  return load("search", parameters, byId("results"), (found) => {
    const nothing = found.status === "failed" ? "Nothing could be searched." : "Nothing found.";
    fill(
      byId("results"),
      title(parameters.query ? "Best matches" : "Newest", el("small", { role: "status" }, range(found, "result"))),
      missingPath(found.missing),
      warnings(found.warnings),
      found.total ? el("ul", found.memories.map((memory) => row(memory))) : el("p.empty", nothing),
      pager(found),
    );
  });
}
