// What hooks cost on each day of the last week, and which memories they brought.

import { pager, range } from "./address.js";
import { byId, count, el, figure, fill, load, title } from "./dom.js";
import { muteButton, row } from "./memories.js";

const brief = (number) =>
  number < 1000 ? figure(number) : number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 2 });
const seconds = (milliseconds) => Number((milliseconds / 1000).toFixed(1));

export function showWeek(parameters) {
  return load("stats", parameters, byId("week"), (week) => {
    if (!week.hooks) return fill(byId("week"), el("p.card.empty", `No hook has run here in the last ${week.days} days.`));
    const spent = week.out_of_budget ? `; the budget ran out in ${count(week.out_of_budget, "conversation")}` : "";
    return fill(
      byId("week"),
      el(
        "div.charts",
        chart(count(week.tokens, "token"), `injected in the last ${week.days} days${spent}`, week.by_day, (day) => day.tokens),
        chart(count(week.hooks, "hook"), `of which ${figure(week.replies)} said something`, week.by_day, (day) => day.hooks),
        chart(count(seconds(week.milliseconds), "second"), `the median hook took ${figure(week.median_milliseconds)} ms`, week.by_day, (day) => seconds(day.milliseconds)),
      ),
      el("article.card", title("What came", el("small", range(week, "memory", "memories"))), el("ul", week.memories.map(use)), pager(week)),
    );
  });
}

function chart(total, note, days, valueOf) {
  const most = Math.max(...days.map(valueOf)) || 1;
  const column = (day) => {
    const value = valueOf(day);
    const weekday = day === days.at(-1) ? "today" : new Date(`${day.date}T12:00`).toLocaleDateString("en", { weekday: "short" });
    const label = `${day.date}: ${figure(value)}`;
    return el("li", { title: label, "aria-label": label }, el("small", brief(value)), el("span.bar", { "--share": value / most }), el("small", weekday));
  };
  return el("figure.card", el("figcaption", el("strong", total), el("small", note)), el("ul.bars", days.map(column)));
}

function use(memory) {
  const signs = [count(memory.times, "time"), memory.opened && "opened", memory.cited && "cited", memory.unused && "never used"];
  return row(memory, el(memory.unused ? "span.chip.warn" : "small.outcome", signs.filter(Boolean).join(", ")), muteButton(memory));
}
