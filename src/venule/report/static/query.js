"use strict";
// Which rows an address asks for, and in what order.
//
//   is:COLUMN, has:COLUMN      text that equals, or contains
//   cause:reason               a reason whose first clause equals
//   from:, to:, below:COLUMN   numbers at least, at most, or less than
//   blank:COLUMN               an empty cell
//   verdict, look, sort, order

const collator = new Intl.Collator("en", { numeric: true });
const folded = (text) => text.normalize().toLowerCase();

/** A column as numbers. Manifest columns are text, to keep 007 intact, yet may hold numbers. */
function numbersOf(column) {
  if (!("values" in column)) {
    const read = (text) => (/^(|na|n\/a|-)$/i.test(text) ? NaN : Number(text.replace(",", ".")));
    const numeric = column.levels.every((text) => /^(|na|n\/a|-|[-+]?\d*[.,]?\d+)$/i.test(text));
    const numbers = numeric && column.levels.length > 1 && column.levels.map(read);
    column.values = numbers ? Float64Array.from(column.codes, (code) => numbers[code]) : null;
  }
  return column.values;
}

function sortKeys(column) {
  if (numbersOf(column)) return column.values;
  const { levels, codes } = column;
  const grades = ["reject", "usable", "good"];
  const compare = column === core.grade
    ? (a, b) => grades.indexOf(a) - grades.indexOf(b) : collator.compare;
  const ranks = new Float64Array(levels.length);
  [...levels.keys()].sort((a, b) => compare(levels[a], levels[b]))
    .forEach((code, rank) => (ranks[code] = code ? rank : NaN));
  return Float64Array.from(codes, (code) => ranks[code]);
}

function rowTest(operator, column, wanted) {
  if (operator === "blank") {
    return column.codes ? (row) => !column.codes[row] : (row) => Number.isNaN(column.values[row]);
  }
  const textTest = {
    is: (text) => text === wanted,
    has: (text) => folded(text).includes(folded(wanted)),
    cause: (text) => text.split(/; | \(/)[0] === wanted,
  }[operator];
  if (column.levels && textTest) {
    const fits = column.levels.map(textTest);
    return (row) => fits[column.codes[row]];
  }
  const values = numbersOf(column);
  const limit = column.codes ? Number(wanted) : Math.fround(wanted);
  return (values && {
    from: (row) => values[row] >= limit,
    to: (row) => values[row] <= limit,
    below: (row) => values[row] < limit,
  }[operator]) || (() => false);
}

const VERDICT_TESTS = new Map([
  ["excluded", (row) => verdicts.of(row).excluded],
  ["included", (row) => !verdicts.of(row).excluded],
  ["noted", (row) => verdicts.of(row).note !== ""],
]);

/** The column filters of an address, as [parameter, operator, column's name, value]. */
const filtersOf = (params) => [...params].flatMap(([parameter, value]) => {
  const match = /^(is|has|cause|from|to|below|blank):(.+)$/s.exec(parameter);
  return match && columns.has(match[2]) ? [[parameter, match[1], match[2], value]] : [];
});

async function selectRows(params) {
  const tests = await Promise.all(filtersOf(params).map(
    async ([, operator, name, value]) => rowTest(operator, await loadColumn(name), value)));
  const verdict = VERDICT_TESTS.get(params.get("verdict"));
  if (verdict) tests.push(verdict);

  let [keys, descending] = [null, params.get("order") === "down"];
  const look = `venule:${params.get("look")}`;
  if (columns.has(look)) {
    const { values } = await loadColumn(look);
    tests.push((row) => values[row] > 0);
    keys = values;
  }
  if (columns.has(params.get("sort"))) keys = sortKeys(await loadColumn(params.get("sort")));

  const rows = [];
  for (let row = 0; row < summary.size; row++) if (tests.every((test) => test(row))) rows.push(row);
  if (!keys) return descending ? rows.reverse() : rows;
  const blank = rows.filter((row) => Number.isNaN(keys[row]));
  const sign = descending ? -1 : 1;
  return rows.filter((row) => !Number.isNaN(keys[row]))
    .sort((a, b) => sign * (keys[a] - keys[b])).concat(blank);
}
