// Draws whatever the address asks for.

import { ready, rowOf } from "report/data.js";
import { $, warn } from "report/dom.js";
import * as filters from "report/filters.js";
import * as gallery from "report/gallery.js";
import * as overview from "report/overview.js";
import { missingFrom, selectRows } from "report/query.js";
import * as route from "report/route.js";
import * as verdicts from "report/verdicts.js";
import * as viewer from "report/viewer.js";
import "report/visits.js";
import { whole } from "report/wording.js";

let latestRequest = 0;

async function showRoute(source, started) {
  const request = ++latestRequest;
  const params = route.params();
  const view = params.get("view") === "gallery" ? "gallery" : "overview";
  const moved = $(`#${view}`).hidden;
  for (const name of ["overview", "gallery"]) {
    $(`#${name}`).hidden = name !== view;
    $(`#to-${name}`).ariaCurrent = name === view ? "page" : null;
  }
  if (moved) scrollTo(0, 0);
  if (view === "gallery") filters.show(params);

  await started;
  const row = params.has("photo") ? rowOf(params.get("photo")) : -1;
  const listed = view === "gallery" || row >= 0;
  const [rows, caption] = await Promise.all([
    listed && selectRows(params), view === "gallery" && row < 0 && gallery.captions(params),
  ]);
  if (request !== latestRequest) return;
  if (row >= 0) viewer.open(rows, row, source);
  else {
    const seen = viewer.close();
    if (view === "gallery") gallery.show(rows, caption);
    if (seen !== null) $(`#${view} .card[data-row="${seen}"]`)?.focus();
  }
  const missing = missingFrom(params);
  if (missing.length) warn(`This address asks for ${missing.join(" and ")}, which the report does not have.`);
}

/**
 * `source` is where photographs come from and verdicts go: `start()` once the core columns are
 * there, `loadEye(row)` for the viewer, and `prepare(row)` for one that is likely to come next.
 */
export function start(source) {
  verdicts.onShow(() => ($("#excluded-count").textContent = `${whole(verdicts.countExcluded())} excluded`));
  const started = ready.then(source.start).then(overview.drawLists);
  addEventListener("hashchange", () => showRoute(source, started));
  overview.drawCharts();
  showRoute(source, started);
}
