// The overview's charts and its lists of photographs. The counts are in the page itself.

import { card } from "report/cards.js";
import { eyesPlot, histogram } from "report/charts.js";
import { columns, core, summary } from "report/data.js";
import { $, el } from "report/dom.js";
import * as route from "report/route.js";
import { figure, plural, whole } from "report/wording.js";

const galleryLink = (changes) => route.link({ view: "gallery", ...changes });

function chartFigure(column, link, picture, ...caption) {
  return el("figure", { class: "panel" },
    el("h3", { title: column.definition }, el("a", { href: link }, column.title),
      el("span", { class: "unit" }, column.unit === "°" ? "(°)" : column.unit)),
    picture, el("figcaption", {}, caption));
}

function distributionFigure([name, shape]) {
  const column = columns.get(name);
  const among = name === "quality_score" ? {}
    : { "is:status": "ok", verdict: summary.excluded ? "included" : null };
  const link = (changes) => galleryLink({ ...among, sort: name, ...changes });
  const [lower, median, upper] = shape.quartiles.map(figure);
  const picture = histogram(shape, `Histogram of ${column.title}`,
    (low, high) => link({ [`from:${name}`]: low, [`below:${name}`]: high }));
  return chartFigure(column, link({}), picture,
    el("span", {}, "Median ", el("b", {}, median), ` (${lower} to ${upper})`),
    el("span", {}, `n = ${whole(shape.known)}`, shape.blank > 0 && [", ",
      el("a", { href: link({ [`blank:${name}`]: 1, sort: null }) }, `${whole(shape.blank)} blank`)]));
}

function eyesFigure([name, { pairs, correlation, difference, occasions, points }]) {
  const column = columns.get(name);
  const link = (i) => {
    const [participant, visit] = occasions[i];
    const when = !columns.has("visit") ? {} : visit ? { "is:visit": visit } : { "blank:visit": 1 };
    return galleryLink({ "is:participant": participant, ...when, "is:venule:best": "true", sort: name });
  };
  const shown = points.length < pairs ? `, ${points.length} drawn` : "";
  return chartFigure(column, galleryLink({ sort: name }),
    eyesPlot(points, `${column.title}, left eye against right`, link),
    el("span", {}, correlation !== null && ["r = ", el("b", {}, correlation.toFixed(2)), ", "],
      plural(pairs, "pair"), shown),
    el("span", {}, `Left less right, mean ${Number(difference.toPrecision(2))}`));
}

export function drawCharts() {
  $("#distributions")?.append(...summary.distributions.map(distributionFigure));
  $("#eyes")?.append(...summary.eyes.map(eyesFigure));
}

export function drawLists() {
  for (const { kind, first } of summary.attention) {
    const link = (row) => route.link({ look: kind, photo: core.image.at(row) });
    $(`#look-${kind}`)?.replaceChildren(...first.map(([row, why]) => card(row, why, link(row))));
  }
}
