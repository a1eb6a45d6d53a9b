"use strict";
// A photograph in a list: its thumbnail, name, status and one line about it.

const STATUS_WORDS = new Map([["ok", "Kept"], ["rejected", "Rejected"], ["failed", "Failed"]]);

function statusBadge(row) {
  const [status, grade] = [core.status.at(row), core.grade.at(row)];
  const words = status === "ok" && grade ? `Kept · ${grade}` : STATUS_WORDS.get(status) ?? status;
  return el("span", { class: "badge", "data-status": status }, words);
}

function thumbnail(row) {
  const src = assetPath(row, ".small.jpg");
  return el("span", { class: "thumbnail" },
    src ? el("img", { src, alt: "", loading: "lazy" }) : el("span", { class: "none" }, "No picture"),
    el("span", { class: "stamp" }, "Excluded"));
}

/** A long name loses the end of its folder before any of its own name. */
function fileName(name) {
  const cut = name.lastIndexOf("/") + 1;
  return el("span", { class: "name", title: name },
    cut > 0 && el("bdi", { class: "folder" }, name.slice(0, cut)), el("bdi", {}, name.slice(cut)));
}

function card(row, line, href) {
  const node = el("a", { class: "card", href, "data-row": row },
    thumbnail(row),
    el("span", { class: "words" },
      fileName(core.image.at(row)), statusBadge(row), el("span", { class: "line", title: line }, line)));
  markCard(node);
  return node;
}

function markCard(node) {
  node.classList.toggle("excluded", verdicts.of(Number(node.dataset.row)).excluded);
}

verdicts.onChange(() => document.querySelectorAll(".card").forEach(markCard));
