// A photograph in a list: its thumbnail, name, status and one line about it.

import { assetPath, core } from "report/data.js";
import { $$, el } from "report/dom.js";
import * as verdicts from "report/verdicts.js";

const KEPT_ENDING = 12; // characters: names tend to differ in a number before their suffix

export const statusBadge = (status, standing, corrected) => el("span", { class: "badges" },
  el("span", { class: "badge", "data-status": status }, standing),
  corrected !== "" && el("span", { class: "corrected", title: `Corrected: ${corrected}` }, "Corrected"));

function thumbnail(row) {
  const src = assetPath(row, ".small.jpg");
  return el("span", { class: "thumbnail" },
    src ? el("img", { src, alt: "", loading: "lazy" }) : el("span", { class: "none" }, "No picture"),
    el("span", { class: "stamp" }, "Excluded"));
}

/** A long name loses the end of its folder first, then its own middle, and never its end. */
export function fileName(name) {
  const cut = name.lastIndexOf("/") + 1;
  const own = [...name.slice(cut).normalize()];
  return el("span", { class: "name", title: name },
    cut > 0 && el("bdi", { class: "folder" }, name.slice(0, cut)),
    el("bdi", {}, own.slice(0, -KEPT_ENDING).join("")),
    el("bdi", { class: "ending" }, own.slice(-KEPT_ENDING).join("")));
}

export function card(row, line, href) {
  const node = el("a", { class: "card", href, "data-row": row },
    thumbnail(row),
    el("span", { class: "words" },
      fileName(core.image.at(row)),
      statusBadge(core.status.at(row), core.standing.at(row), core.corrected.at(row)),
      el("span", { class: "line", title: line }, line)));
  markCard(node);
  return node;
}

function markCard(node) {
  node.classList.toggle("excluded", verdicts.of(Number(node.dataset.row)).excluded);
}

verdicts.onShow(() => $$(".card").forEach(markCard));
