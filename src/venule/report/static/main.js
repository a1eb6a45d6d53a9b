"use strict";
// Draws whatever the address asks for.

let latestRequest = 0;

async function showRoute() {
  const request = ++latestRequest;
  const params = route.params;
  const view = params.get("view") === "gallery" ? "gallery" : "overview";
  const moved = $(`#${view}`).hidden;
  for (const name of ["overview", "gallery"]) {
    $(`#${name}`).hidden = name !== view;
    $(`#to-${name}`).ariaCurrent = name === view ? "page" : null;
  }
  if (moved) scrollTo(0, 0);
  if (view === "gallery") filters.show(params);

  await started;
  const listed = view === "gallery" || params.has("photo");
  const [rows, caption] = listed ? await Promise.all([selectRows(params), gallery.captions(params)]) : [];
  if (request !== latestRequest) return;
  const row = params.has("photo") ? rowOf(params.get("photo")) : -1;
  if (row >= 0) return viewer.open(rows, row);

  const seen = viewer.close();
  if (view === "gallery") gallery.show(rows, caption);
  if (seen !== null) $(`#${view} .card[data-row="${seen}"]`)?.focus();
}

function showVerdictCounts() {
  const judged = verdicts.judged();
  const excluded = judged.filter((row) => verdicts.of(row).excluded).length;
  $("#excluded-count").textContent = `${whole(excluded)} excluded`;
  $("#download").disabled = judged.length === 0;
  $("#pending").hidden = verdicts.pending() === 0;
  $("#pending b").textContent = plural(verdicts.pending(), "verdict");
}

const started = ready.then(() => {
  verdicts.restore({ tidy: true });
  overview.drawLists();
});

addEventListener("hashchange", showRoute);
verdicts.onChange(showVerdictCounts);
$("#download").onclick = verdicts.download;
$("#pager").onclick = (event) => event.target.href && scrollTo(0, 0);
overview.drawCharts();
showRoute();
