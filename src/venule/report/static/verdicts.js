// The verdicts on show: those that the report was built with, overlaid by later ones.
// Where a change goes is up to whoever listens: the browser's storage, or the review's server.

import { core, summary } from "report/data.js";

const later = new Map(); // by row: any of {excluded, note}
const [showers, keepers] = [[], []];

export const built = (row) => ({ excluded: core.excluded.at(row) === "true", note: core.note.at(row) });
export const of = (row) => ({ ...built(row), ...later.get(row) });

/** When each change that the built results hold was made. A change is known by its time. */
export const builtTimes = (row) => core.verdictTimes.at(row).split(" ").filter(Boolean);

/** Whether anyone has given a verdict, if only that the photograph is fine. */
export const seen = (row) => later.has(row) || core.verdictTimes.codes[row] > 0;

/** Show these [row, verdict] pairs, beside the earlier ones or in their place. */
export function overlay(pairs, { replace = false } = {}) {
  if (replace) later.clear();
  for (const [row, verdict] of pairs) later.set(row, { ...later.get(row), ...verdict });
  showers.forEach((show) => show());
}

/** The reviewer's own change: any of {excluded, note}. */
export function change(row, changes) {
  overlay([[row, changes]]);
  keepers.forEach((keep) => keep(row, changes));
}

export const toggle = (row) => change(row, { excluded: !of(row).excluded });

export function countExcluded() {
  const yes = core.excluded.levels.indexOf("true");
  let count = 0;
  for (let row = 0; row < summary.size; row++) count += core.excluded.codes[row] === yes;
  for (const row of later.keys()) count += of(row).excluded - built(row).excluded;
  return count;
}

export const onShow = (listener) => showers.push(listener);
export const onChange = (listener) => keepers.push(listener);
