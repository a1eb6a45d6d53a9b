"use strict";
// The words beside a photograph: why to look at it, its measures, its quality and its manifest.

const details = (() => {
  const FURTHER = ["Calibre equivalents", "Arteries", "Veins", "All vessels"];
  const opened = new Set(); // what the reader unfolded stays so from one photograph to the next

  const folding = (key, attributes, head, ...body) => el("details", {
    ...attributes, open: opened.has(key),
    ontoggle: ({ target }) => (target.open ? opened.add(key) : opened.delete(key)),
  }, el("summary", {}, head), body);

  function ordinal(number) {
    const endings = { one: "st", two: "nd", few: "rd", other: "th" };
    return number + endings[new Intl.PluralRules("en", { type: "ordinal" }).select(number)];
  }

  function place(row, { name, unit }) {
    const percent = row.place(name);
    if (percent === null || (unit === "px" && !summary.pixels_compare)) return el("span");
    const words = ordinal(clamp(percent, 1, 99));
    return el("span", { class: "place", title: `${words} percentile of the kept photographs` },
      el("span", { class: "track" }, el("i", { style: `left: ${percent}%` })), words);
  }

  /** A value with its unit and its place in the cohort, which unfolds to its definition. */
  function measure(row, column) {
    const value = row.value(column.name);
    const words = column.kind === "text" ? value || "–" : quantity(value, column);
    const plain = column.kind === "text" || ["Photograph", "Manifest"].includes(column.group);
    const head = [el("span", {}, column.title),
      plain ? el("bdi", { class: "text" }, words) : [el("b", {}, words), place(row, column)]];
    return folding(column.name, { class: "measure", "data-column": column.name }, head,
      el("p", {}, column.definition, " ", el("code", {}, column.name)));
  }

  const inGroup = (group) => summary.columns.filter((column) => column.group === group);
  const measures = (row, chosen) => chosen.map((column) => measure(row, column));
  const section = (title, aside, ...body) =>
    el("section", {}, el("h3", {}, title, el("span", {}, aside)), body);

  function notices(row) {
    const flags = summary.attention.map(({ kind }) => row.value(`venule:${kind}:why`));
    const reason = row.value("status") === "ok" ? [] : row.value("reason").split("; ");
    if (row.value("status") === "rejected") reason[0] = `Rejected: ${reason[0]}`;
    return [...reason, ...flags].filter(Boolean).map((words) => el("p", { class: "notice" }, words));
  }

  function measured(row) {
    const main = inGroup("Main measures");
    const groups = FURTHER.map((group) => [group, inGroup(group)]).filter(([, each]) => each.length);
    const known = [main, ...groups.map(([, each]) => each)].flat()
      .some((column) => Number.isFinite(row.value(column.name)));
    const reason = row.value("status") === "ok" && row.value("reason");
    if (!known) return reason && el("p", { class: "notice" }, reason);
    const fold = (title, count, body) =>
      folding(title, { class: "more" }, [title, el("span", {}, count)], body);
    const causes = reason ? reason.split("; ").map((each) => el("p", { class: "cause" }, each)) : [];
    // A gap among the main measures is explained at once.
    const gap = main.some((column) => Number.isNaN(row.value(column.name)));
    return section("Measures", "percentile in the cohort", measures(row, main),
      gap && reason && el("div", { class: "more" }, el("h4", {}, "Why cells are blank"), causes),
      groups.map(([group, each]) => fold(group, each.length, measures(row, each))),
      !gap && reason && fold("Why cells are blank", causes.length, causes));
  }

  function quality(row, diagram) {
    if (!row.value("quality_grade")) return null;
    return section("Quality", "", measures(row, inGroup("Quality")),
      diagram && el("figure", { class: "diagram" }, persistencePlot(diagram),
        el("figcaption", {},
          el("span", { class: "key h0" }, "H0, dark regions"),
          el("span", { class: "key h1" }, "H1, bright spots"),
          "Persistence diagram. A point far from the diagonal is a feature of high contrast.")));
  }

  function facts(row, group) {
    const filled = inGroup(group).filter(({ name }) =>
      !["status", "reason"].includes(name) && !["", NaN].includes(row.value(name)));
    return filled.length > 0 && section(group, "", measures(row, filled));
  }

  function show(row, data) {
    const parts = [
      notices(row), measured(row), quality(row, data?.diagram),
      facts(row, "Manifest"), facts(row, "Photograph"),
    ];
    $("#details").replaceChildren(...parts.flat().filter(Boolean));
  }

  return { show };
})();
