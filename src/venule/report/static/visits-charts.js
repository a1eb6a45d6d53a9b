// A measure's change from the baseline at each visit, with its interval.

import { svg } from "report/dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [380, 84, 48, 8, 8, 20];
const [MOST_LABELS, LONGEST_LABEL] = [6, 10];

const measure = (title, stem, unit, digits) => {
  const suffix = unit ? "_percent" : "";
  return { title, name: `${stem}_change${suffix}`, error: `${stem}_change_se${suffix}`, unit, digits };
};
export const MEASURES = [
  measure("CRAE", "crae", " %", 1), measure("CRVE", "crve", " %", 1), measure("AVR", "avr", "", 3),
  measure("Artery tortuosity", "artery_tortuosity", "", 4), measure("Vein tortuosity", "vein_tortuosity", "", 4),
  measure("Vessel density", "vessel_density", " %", 1),
];

const signed = (value, digits) => value
  .toLocaleString("en-US", { signDisplay: "exceptZero", minimumFractionDigits: digits, maximumFractionDigits: digits })
  .replace("-", "−");

/** `errors` is the number of standard errors to either side. */
export function changeInWords(row, { name, error, unit, digits }, errors) {
  if (!(name in row)) return "–";
  const [low, high] = [-errors, errors].map((by) => signed(row[name] + by * row[error], digits));
  return `${signed(row[name], digits)}${unit} (${low} to ${high})`;
}

/** The baseline, then each of the rows; the one at `chosen` stands out. */
export function changeChart(rows, chosen, { title, name, error, unit, digits }, errors) {
  const known = rows.map((row, i) => ({ i, value: row[name], half: errors * row[error] })).filter(({ i }) => name in rows[i]);
  const reach = Math.max(10 ** -digits, ...known.map(({ value, half }) => Math.abs(value) + half));
  const x = (i) => LEFT + ((i + 1.5) / (rows.length + 1)) * (WIDTH - LEFT - RIGHT);
  const y = (value) => TOP + ((1 - value / reach) / 2) * (HEIGHT - TOP - BOTTOM);
  const levels = [reach, 0, -reach].map((level) => [
    svg("path", { class: level ? "grid" : "axis", d: `M${LEFT} ${y(level)}H${WIDTH - RIGHT}` }),
    svg("text", { class: "end", x: LEFT - 5, y: y(level) + 3.5 }, level ? signed(level, digits) : "0"),
  ]);
  const every = Math.ceil((rows.length + 1) / MOST_LABELS);
  const labels = [rows[0].baseline_visit, ...rows.map((row) => row.visit)].map((visit = "", i) =>
    i % every === 0 && svg("text", { x: x(i - 1), y: HEIGHT - 4 }, visit.slice(0, LONGEST_LABEL)));
  const marks = known.map(({ i, value, half }) => svg("g", { class: i === chosen ? "change chosen" : "change" },
    svg("path", { d: `M${x(i)} ${y(value - half)}V${y(value + half)}` }),
    svg("circle", { cx: x(i), cy: y(value), r: 3.5 }),
    svg("title", {}, changeInWords(rows[i], { name, error, unit, digits }, errors))));
  return svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title} at each visit` },
    levels, labels, svg("circle", { class: "baseline", cx: x(-1), cy: y(0), r: 3 }), marks);
}
