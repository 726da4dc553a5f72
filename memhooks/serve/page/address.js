// The address is `#VIEW?FIELDS&open=ID`, so that Back, reloading and a shared link all keep the place.

import { el, figure } from "./dom.js";

export function here() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  const { open = "", ...parameters } = Object.fromEntries(new URLSearchParams(query));
  return { view: view || "routes", parameters, open };
}

export function addressOf(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
  return `#${view}${query.size ? "?" : ""}${query}`;
}

/** This place with some fields changed, and no memory open unless they say so. */
export function changed(fields = {}) {
  const { view, parameters } = here();
  return addressOf(view, { ...parameters, ...fields });
}

/** "51–100 of 118 results". */
export function range({ page, size, total, has_more: hasMore }, one, many = `${one}s`) {
  const all = `${hasMore ? "at least " : ""}${figure(total)} ${total === 1 ? one : many}`;
  return total > size ? `${figure((page - 1) * size + 1)}–${figure(Math.min(page * size, total))} of ${all}` : all;
}

export function pager({ page, size, total }) {
  const last = Math.ceil(total / size);
  const step = (text, to) =>
    to >= 1 && to <= last ? el("a.button", { href: changed({ page: to > 1 && to }), "data-key": text }, text) : el("span.button", text);
  const place = el("small", `Page ${figure(page)} of ${figure(last)}`);
  return last > 1 && el("nav.pager", { "aria-label": "Pages" }, step("Previous", page - 1), place, step("Next", page + 1));
}

/** For a path that is not in the work tree. */
export function missingPath(missing) {
  const guess = missing?.guess && [" Did you mean ", el("a", { href: changed({ path: missing.guess, page: "" }) }, missing.guess), "?"];
  return missing && el("p.warning", `There is no ${missing.path} in the work tree.`, guess);
}
