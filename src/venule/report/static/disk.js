// The report as it is opened from disk: photographs from its folder, verdicts in the browser.

import { assetPath, columns, load, loadPart, loadRow, outdated, remembering } from "report/data.js";
import { el } from "report/dom.js";
import * as drafts from "report/drafts.js";
import { start } from "report/main.js";

/** Pictures are replaced in place, so they say which numbers they go with. */
const belongs = (layers, value) => Object.entries(layers?.values ?? {})
  .every(([name, number]) => !columns.has(name) || Object.is(Math.fround(number ?? NaN), value(name)));

const loadEye = remembering(6, async (row) => {
  const src = assetPath(row, ".jpg");
  const [value, layers] = await Promise.all([
    loadRow(row),
    src && load(assetPath(row, ".js")),
    src && el("img", { src }).decode().catch(() => null), // so that it shows with its layers
  ]);
  const automatic = (name) => {
    const kept = columns.get(name).automatic;
    return kept && value("corrected") ? value(kept) : undefined;
  };
  if (belongs(layers, value)) return { row, src, layers, value, automatic };
  outdated();
  return { row, value, automatic, whyNoPicture: "It has been measured again since this page was made." };
});

// Thumbnails cannot say so, so a reader who comes back to the page is told of a rebuild.
addEventListener("focus", () => loadPart("percentiles"));

start({ start: drafts.start, loadEye, prepare: loadEye });
