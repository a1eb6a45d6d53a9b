// The gallery's controls. Each one only writes to the address, and is set from it.

import { columns, loadColumn, summary } from "report/data.js";
import { $, $$, el } from "report/dom.js";
import { collator, filtersOf } from "report/query.js";
import * as route from "report/route.js";
import { heading } from "report/wording.js";

const MOST_CHOICES = 40;
const OPERATOR_WORDS = { is: "is", has: "contains", from: "≥", to: "≤", below: "<", blank: "is blank" };
const controls = $$("#controls [data-parameter]");
const form = $("#filter-form");

const apply = (changes) => route.go({ ...changes, page: null });

function columnOptions() {
  const offered = summary.columns.filter((column) => column.group);
  return [...Map.groupBy(offered, (column) => column.group)].map(([group, members]) =>
    el("optgroup", { label: group },
      members.map((column) => el("option", { value: column.name }, heading(column)))));
}

/** The fields that suit a column (a range, a choice, or a piece of text), as the address has them. */
async function showFields() {
  const name = $("#filter-column").value;
  form.hidden = true;
  if (!name) return;
  const column = await loadColumn(name);
  const given = (operator) => route.params().get(`${operator}:${name}`);
  const field = (operator, label, attributes) => el("label", {}, label,
    el("input", { name: `${operator}:${name}`, value: given(operator), ...attributes }));
  const number = { type: "number", step: "any" };
  const fields = [];
  if (column.levels?.length <= MOST_CHOICES) {
    const levels = column.levels.slice(1).sort(collator.compare);
    fields.push(el("label", {}, "is", el("select", { name: `is:${name}` },
      el("option", { value: "" }, "anything"),
      levels.map((value) => el("option", { value, selected: value === given("is") }, value)))));
  } else if (column.levels) fields.push(field("has", "contains", { type: "text" }));
  if (column.values && name !== "quality_grade") {
    fields.push(field("from", "from", number), field("to", "to", number));
    if (given("below")) fields.push(field("below", "below", number));
  }
  fields.push(field("blank", "is blank", { type: "checkbox", value: 1, checked: Boolean(given("blank")) }));
  const others = columns.get(name).not_numbers;
  if (others) fields.push(el("span", { class: "soft" }, `In no range: ${others.join(", ")}`));
  $("#filter-fields").replaceChildren(el("b", {}, heading(columns.get(name))), ...fields);
  form.hidden = false;
}

function closeForm() {
  form.hidden = true;
  $("#filter-column").value = "";
  $("#filter-column").focus();
}

function chip({ parameter, operator, name, value }) {
  const column = columns.get(name);
  const shown = column.kind === "text" ? value : Number(Number(value).toPrecision(5));
  const words = name === "venule:best" ? column.title
    : `${heading(column)} ${OPERATOR_WORDS[operator]} ${operator === "blank" ? "" : shown}`;
  return el("a", {
    class: "chip", href: route.linkWith({ [parameter]: null, page: null }),
    "aria-label": `Remove the filter: ${words}`,
  }, words);
}

export function show(params) {
  for (const control of controls) control.value = params.get(control.dataset.parameter) ?? "";
  $("#order").textContent = params.get("order") === "down" ? "↓ Falling" : "↑ Rising";
  const covered = new Set(controls.map((control) => control.dataset.parameter));
  const all = filtersOf(params);
  $("#chips").replaceChildren(...all.filter(({ parameter }) => !covered.has(parameter)).map(chip));
  $("#clear").hidden = !all.length && !params.has("verdict") && !params.has("look");
}

$("#sort").append(...columnOptions());
$("#filter-column").append(...columnOptions());
for (const control of controls) {
  const { parameter } = control.dataset;
  control.addEventListener("input", () => {
    // A search is one step in the history, however many letters it has.
    const goesOn = control.type === "search" && route.params().has(parameter);
    (goesOn ? route.replace : route.go)({ [parameter]: control.value, page: null });
  });
}
$("#order").onclick = () => apply({ order: route.params().get("order") === "down" ? null : "down" });
$("#filter-column").onchange = showFields;
$("#filter-cancel").onclick = closeForm;
form.onsubmit = (event) => {
  event.preventDefault();
  const unticked = { [`blank:${$("#filter-column").value}`]: null };
  apply({ ...unticked, ...Object.fromEntries(new FormData(form)) });
  closeForm();
};
