// Which rows an address asks for, and in what order.
//
//   is:COLUMN, has:COLUMN      text that equals, or contains
//   from:, to:, below:COLUMN   numbers at least, at most, or less than
//   blank:COLUMN               an empty cell
//   verdict, look, sort, order

import { columns, loadColumn, rowOf, summary } from "report/data.js";
import * as verdicts from "report/verdicts.js";

export const collator = new Intl.Collator("en", { numeric: true });
const folded = (text) => text.normalize().toLowerCase();

function sortKeys({ values, levels, codes }) {
  if (values) return values;
  const ranks = new Float64Array(levels.length);
  [...levels.keys()].sort((a, b) => collator.compare(levels[a], levels[b]))
    .forEach((code, rank) => (ranks[code] = code ? rank : NaN));
  return Float64Array.from(codes, (code) => ranks[code]);
}

function rowTest(operator, { values, levels, codes }, wanted) {
  if (operator === "blank") return codes ? (row) => !codes[row] : (row) => Number.isNaN(values[row]);
  const textTest = {
    is: (text) => text === wanted,
    has: (text) => folded(text).includes(folded(wanted)),
  }[operator];
  if (levels && textTest) {
    const fits = levels.map(textTest);
    return (row) => fits[codes[row]];
  }
  const limit = codes ? Number(wanted) : Math.fround(wanted); // measures are held in 32 bits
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
  ["unseen", (row) => !verdicts.seen(row)],
]);

const allFilters = (params) => [...params].flatMap(([parameter, value]) => {
  const match = /^(\w+):(.+)$/s.exec(parameter);
  return match ? [{ parameter, operator: match[1], name: match[2], value }] : [];
});
const usable = ({ operator, name }) => columns.has(name) && /^(is|has|from|to|below|blank)$/.test(operator);

/** The column filters of an address. */
export const filtersOf = (params) => allFilters(params).filter(usable);

/** What an address names that this report does not have, in words. */
export function missingFrom(params) {
  const [sort, look, photo] = ["sort", "look", "photo"].map((name) => params.get(name));
  return [
    ...allFilters(params).filter((each) => !usable(each)).map(({ name }) => `a filter on “${name}”`),
    sort && !columns.has(sort) && `an order by “${sort}”`,
    look && !columns.has(`venule:${look}`) && `the list “${look}”`,
    photo && rowOf(photo) < 0 && `the photograph “${photo}”`,
  ].filter(Boolean);
}

export async function selectRows(params) {
  const tests = await Promise.all(filtersOf(params).map(
    async ({ operator, name, value }) => rowTest(operator, await loadColumn(name), value)));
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
