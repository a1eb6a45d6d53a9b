// The words beside a photograph: why to look at it, its measures, its quality and its manifest.

import { persistencePlot } from "report/charts.js";
import { columns, percentile, summary } from "report/data.js";
import { $, el } from "report/dom.js";
import { clamp, digits, figure, ordinal, quantity } from "report/wording.js";

const MAIN = "Main measures";
const MOST_TITLES = 3;
const groups = Map.groupBy(summary.columns, (column) => column.group);
const opened = new Set(); // what the reader unfolded stays so from one photograph to the next

const inGroup = (group) => groups.get(group) ?? [];
const isMeasure = (group) => summary.measure_groups.includes(group);
const section = (title, aside, ...body) =>
  el("section", {}, el("h3", {}, title, el("span", {}, aside)), body);

const folding = (key, attributes, head, ...body) => el("details", {
  ...attributes, open: opened.has(key),
  ontoggle: ({ target }) => (target.open ? opened.add(key) : opened.delete(key)),
}, el("summary", {}, head), body);

/** [words, names of the columns] for each cause of a blank. */
const blanksOf = (value) => JSON.parse(value("venule:blanks") || "[]");

function place(column, number) {
  const percent = percentile(column, number);
  if (percent === null || (column.unit === "px" && !summary.pixels_compare)) return el("span");
  const words = ordinal(clamp(percent, 1, 99));
  return el("span", { class: "place", title: `${words} percentile of the cohort` },
    el("span", { class: "track" }, el("i", { style: `left: ${percent}%` })), words);
}

/** Half the width of a value's 95 % interval. */
function margin(value, { error }) {
  const half = error ? summary.interval_errors * value(error) : NaN;
  return Number.isFinite(half) &&
    el("small", { title: "The 95 % interval" }, ` ± ${Number(half.toPrecision(2))}`);
}

/** What a corrected value was before, where it shows a difference. */
function before({ value, automatic }, column) {
  const was = automatic(column.name);
  return was !== undefined && figure(was) !== figure(value(column.name)) &&
    el("span", { class: "before", title: "The automatic value" }, digits(was, column));
}

/** A value with its unit and its place in the cohort, which unfolds to its definition. */
function measure(eye, column) {
  const cell = eye.value(column.name);
  const words = (column.name === "laterality" && eye.value("venule:side")) || quantity(cell, column);
  const plain = column.kind === "text" || !(isMeasure(column.group) || column.group === "Quality");
  const head = [el("span", {}, column.title), plain ? el("bdi", { class: "text" }, words) : [
    el("span", { class: "value" }, before(eye, column), el("b", {}, words), margin(eye.value, column)),
    place(column, cell),
  ]];
  const blank = Number.isNaN(cell) && blanksOf(eye.value).find(([, names]) => names.includes(column.name));
  return folding(column.name, { class: "measure", "data-column": column.name }, head,
    el("p", {}, blank && el("b", {}, `Blank: ${blank[0]}. `), column.definition, " ", el("code", {}, column.name)));
}

const measures = (eye, group) => inGroup(group).map((column) => measure(eye, column));

function notices({ value }) {
  const flags = summary.attention.map(({ kind }) => value(`venule:${kind}:why`));
  return [value("venule:notice"), ...flags].filter(Boolean).map((words) => el("p", { class: "notice" }, words));
}

function cause([words, names]) {
  const shown = names.map((name) => columns.get(name)).filter((each) => isMeasure(each?.group));
  if (names.length && !shown.length) return [];
  const titles = [...new Set(shown.map((column) => column.title))];
  const more = titles.length > MOST_TITLES ? ` and ${titles.length - MOST_TITLES} more` : "";
  const which = titles.length ? ` (${titles.slice(0, MOST_TITLES).join("; ")}${more})` : "";
  return el("p", { class: "cause" }, words + which);
}

function measured(eye) {
  const has = (column) => Number.isFinite(eye.value(column.name));
  if (!summary.measure_groups.flatMap(inGroup).some(has)) return null;
  const fold = (title, body) =>
    folding(title, { class: "more" }, [title, el("span", {}, body.length)], body);
  const causes = blanksOf(eye.value).flatMap(cause);
  const gap = !inGroup(MAIN).every(has); // among the main measures, which is explained at once
  const further = summary.measure_groups.filter((group) => group !== MAIN && inGroup(group).some(has));
  const [what, who] = [eye.value("corrected"), eye.value("corrected_by")];
  return section("Measures", "percentile in the cohort", measures(eye, MAIN),
    what !== "" && el("p", { class: "correction" }, `Corrected: ${what}${who && `, by ${who}`}`),
    gap && causes.length > 0 && el("div", { class: "more" }, el("h4", {}, "Why cells are blank"), causes),
    further.map((group) => fold(group, measures(eye, group))),
    !gap && causes.length > 0 && fold("Why cells are blank", causes));
}

function quality(eye) {
  if (!eye.value("quality_grade")) return null;
  const diagram = eye.layers?.diagram;
  return section("Quality", "", measures(eye, "Quality"),
    diagram && el("figure", { class: "diagram" }, persistencePlot(diagram),
      el("figcaption", {},
        el("span", { class: "key h0" }, "H0, dark regions"),
        el("span", { class: "key h1" }, "H1, bright spots"),
        "Persistence diagram. A point far from the diagonal is a feature of high contrast.")));
}

function facts(eye, group) {
  const filled = inGroup(group).filter(({ name }) =>
    !["status", "reason", "laterality_source"].includes(name) && !["", NaN].includes(eye.value(name)));
  return filled.length > 0 && section(group, "", filled.map((column) => measure(eye, column)));
}

export function showDetails(eye) {
  const parts = [notices(eye), measured(eye), quality(eye), facts(eye, "Manifest"), facts(eye, "Photograph")];
  $("#details").replaceChildren(...parts.flat().filter(Boolean));
}
