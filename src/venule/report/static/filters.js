"use strict";
// The gallery's controls. Each one only writes to the address, and is set from it.

const filters = (() => {
  const MOST_CHOICES = 40;
  const OPERATOR_WORDS = {
    is: "is", has: "contains", cause: "is", from: "≥", to: "≤", below: "<", blank: "is blank",
  };
  const controls = [...document.querySelectorAll("#controls [data-parameter]")];
  const form = $("#filter-form");

  const apply = (changes) => route.go({ ...changes, page: null });

  function columnOptions() {
    const offered = summary.columns.filter((column) => column.group);
    return [...new Set(offered.map((column) => column.group))].map((group) =>
      el("optgroup", { label: group }, offered.filter((column) => column.group === group)
        .map((column) => el("option", { value: column.name }, heading(column)))));
  }

  /** The fields that suit a column: a range, a choice, or a piece of text. */
  async function showFields() {
    const name = $("#filter-column").value;
    form.hidden = true;
    if (!name) return;
    const column = await loadColumn(name);
    const field = (operator, label, attributes) =>
      el("label", {}, label, el("input", { name: `${operator}:${name}`, ...attributes }));
    const number = { type: "number", step: "any" };
    const fields = [];
    if (column.levels?.length <= MOST_CHOICES) {
      const levels = column.levels.slice(1).sort(collator.compare);
      fields.push(el("label", {}, "is", el("select", { name: `is:${name}` },
        el("option", { value: "" }, "anything"),
        levels.map((value) => el("option", { value }, value)))));
    } else if (column.levels) fields.push(field("has", "contains", { type: "text" }));
    if (numbersOf(column)) fields.push(field("from", "from", number), field("to", "to", number));
    fields.push(field("blank", "is blank", { type: "checkbox", value: 1 }));
    $("#filter-fields").replaceChildren(el("b", {}, heading(columns.get(name))), ...fields);
    form.hidden = false;
  }

  function closeForm() {
    form.hidden = true;
    $("#filter-column").value = "";
    $("#filter-column").focus();
  }

  function chip([parameter, operator, name, value]) {
    const column = columns.get(name);
    const shown = column.kind === "text" ? value : Number(Number(value).toPrecision(5));
    const words = `${heading(column)} ${OPERATOR_WORDS[operator]} ${operator === "blank" ? "" : shown}`;
    return el("a", {
      class: "chip", href: route.with({ [parameter]: null, page: null }),
      "aria-label": `Remove the filter: ${words}`,
    }, words);
  }

  function show(params) {
    for (const control of controls) control.value = params.get(control.dataset.parameter) ?? "";
    const down = params.get("order") === "down";
    $("#order").textContent = down ? "↓ Falling" : "↑ Rising";
    const covered = new Set(controls.map((control) => control.dataset.parameter));
    const all = filtersOf(params);
    $("#chips").replaceChildren(...all.filter(([parameter]) => !covered.has(parameter)).map(chip));
    $("#clear").hidden = !all.length && !params.has("verdict") && !params.has("look");
  }

  $("#sort").append(...columnOptions());
  $("#filter-column").append(...columnOptions());
  for (const control of controls) {
    control.addEventListener("input", () => {
      route.note({ [control.dataset.parameter]: control.value, page: null });
      showRoute();
    });
  }
  $("#order").onclick = () => apply({ order: route.params.get("order") === "down" ? null : "down" });
  $("#filter-column").onchange = showFields;
  $("#filter-cancel").onclick = closeForm;
  form.onsubmit = (event) => {
    event.preventDefault();
    apply(Object.fromEntries(new FormData(form)));
    closeForm();
  };

  return { show };
})();
