// The chosen rows as cards, a page at a time.

import { card } from "report/cards.js";
import { columns, core, loadColumn, summary } from "report/data.js";
import { $, el } from "report/dom.js";
import { keyName } from "report/keys.js";
import * as route from "report/route.js";
import * as verdicts from "report/verdicts.js";
import { clamp, plural, quantity, whole } from "report/wording.js";

const PAGE_CARDS = 96;
const grid = $("#cards");

export const pageOf = (position) => Math.floor(position / PAGE_CARDS) + 1;

/** Why a card is listed: the column sorted by, else its list's reason, else its own. */
async function reasons(params) {
  const sort = columns.get(params.get("sort"));
  if (sort && sort.name !== "reason") {
    const { at } = await loadColumn(sort.name);
    return (row) => `${sort.title} ${quantity(at(row), sort)}`;
  }
  const why = `venule:${params.get("look")}:why`;
  if (columns.has(why)) return (await loadColumn(why)).at;
  const aboutReasons = sort || [...params.keys()].some((each) => each.startsWith("blank:"));
  const { at } = await loadColumn("reason");
  return (row) => (core.status.at(row) === "ok" && !aboutReasons ? "" : at(row));
}

/** What each card says. Among one participant's photographs, the side comes first. */
export async function captions(params) {
  const reason = await reasons(params);
  if (!params.has("is:participant")) return reason;
  const side = await loadColumn("venule:side");
  return (row) => [side.at(row), reason(row)].filter(Boolean).join(". ");
}

export function show(rows, caption) {
  const pages = Math.max(1, Math.ceil(rows.length / PAGE_CARDS));
  const page = clamp(parseInt(route.params().get("page")) || 1, 1, pages);
  const shown = rows.slice((page - 1) * PAGE_CARDS, page * PAGE_CARDS);
  const link = (row) => route.linkWith({ photo: core.image.at(row) });
  grid.replaceChildren(...shown.map((row) => card(row, caption(row), link(row))));
  $("#found").textContent = rows.length === summary.size
    ? plural(rows.length, "photograph") : `${whole(rows.length)} of ${whole(summary.size)}`;
  $("#nothing").hidden = rows.length > 0;
  const step = (to, words) => el("a", {
    class: "button", href: to >= 1 && to <= pages && to !== page && route.linkWith({ page: to }),
  }, words);
  $("#pager").hidden = pages === 1;
  $("#pager").replaceChildren(step(1, "First"), step(page - 1, "Previous"),
    el("span", {}, `Page ${whole(page)} of ${whole(pages)}`),
    step(page + 1, "Next"), step(pages, "Last"));
}

grid.addEventListener("keydown", (event) => {
  const key = keyName(event);
  const cards = [...grid.children];
  const across = cards.filter((each) => each.offsetTop === cards[0].offsetTop).length;
  const move = { arrowleft: -1, arrowright: 1, arrowup: -across, arrowdown: across }[key];
  if (move) cards[cards.indexOf(event.target) + move]?.focus();
  else if (key !== "x") return;
  else if (!event.repeat) verdicts.toggle(Number(event.target.dataset.row));
  event.preventDefault();
});

$("#show-vessels")?.addEventListener("change", ({ target }) =>
  grid.classList.toggle("vessels", target.checked));
$("#pager").onclick = (event) => event.target.href && scrollTo(0, 0);
