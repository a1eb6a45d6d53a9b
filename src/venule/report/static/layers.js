// What is drawn on a photograph, from the data that assets.py made, and the switches for it.

import { summary } from "report/data.js";
import { $, $$, svg } from "report/dom.js";
import { node as stage, pinned, screenPx } from "report/stage.js";
import { drawTrunks } from "report/trunks.js";

export const switches = $$("#layers input");
const SETTLE_MS = 150;
let [tags, timer] = [null, null]; // how to draw the trunks, and the zoom that they were drawn for
const group = (layer, ...parts) => svg("g", { "data-layer": layer }, parts);

/** An outline that assets.py wrote, placed on the photograph. */
export function outline(d, { steps_per_px: steps, frame: [left, top, across, side] }, classes) {
  const transform =
    `translate(${left - 0.5} ${top - 0.5})scale(${across / side})translate(.5 .5)scale(${1 / steps})`;
  // A path runs through the centres of the outermost pixels; the stroke adds their outer halves.
  return svg("path", { class: classes, d, transform, "stroke-width": steps });
}

function vessels(data) {
  const shape = (kind) => data.vessels[kind] && outline(data.vessels[kind], data, `vessel ${kind}`);
  // A crossing belongs to both trees, so it shows with either.
  return [
    group("veins", shape("vein"), shape("crossing")),
    group("arteries", shape("artery"), shape("crossing")),
    shape("unknown") && group("unknown", shape("unknown")),
  ];
}

/** Both zones start at one circle. Zone B is tinted, and C goes on beyond it. */
export function zones([cx, cy, r], [left, , across]) {
  const { zone_b: [inner, middle], zone_c: [, outer] } = summary.zones;
  const inward = cx < left + across / 2 ? 1 : -1;
  const letter = (radii, text) => pinned([cx + inward * radii * r, cy], svg("text", { y: 4 }, text));
  const ring = (radii, kind, more) => svg("circle", { class: kind, cx, cy, r: radii * r, ...more });
  return [
    ring((inner + middle) / 2, "band", { "stroke-width": (middle - inner) * r }),
    ring(inner, "zone"), ring(middle, "zone"), ring(outer, "zone outer"),
    letter((inner + middle) / 2, "B"), letter((middle + outer) / 2, "C"),
  ];
}

export const discMark = ([cx, cy, r], points) => (points
  ? svg("polygon", { class: "mark", points: points.join(" ") }) : svg("circle", { class: "mark", cx, cy, r }));

export const foveaMark = (xy) =>
  pinned(xy, svg("path", { class: "mark", d: "M5 0h9M-5 0h-9M0 5v9M0-5v-9" }));

const forks = (points) => group("bifurcations", points.map(({ x, y }) =>
  pinned([x, y], svg("circle", { class: "fork", r: 4.5 }))));

/** Switch the stage's layers as the boxes say, and offer only those that it has. */
function applySwitches() {
  for (const box of switches) {
    const layer = stage.querySelector(`[data-layer=${box.name}]`);
    layer?.classList.toggle("off", !box.checked);
    if (box.dataset.view) stage.classList.toggle(box.name, box.checked);
    box.parentElement.hidden = box.dataset.view ? !stage.querySelector(box.dataset.view) : !layer;
  }
}

export function drawPicture(src, data) {
  const [left, top, side] = data?.frame ?? [];
  $("#picture").replaceChildren(...(data
    ? [svg("image", { href: src, x: left - 0.5, y: top - 0.5, width: side, height: side })] : []));
}

export function drawLayers(data, micronsPerPx) {
  tags = { unit: screenPx(), draw: () => drawTrunks(data, micronsPerPx).flat(2) };
  const parts = data ? [
    data.vessels && vessels(data),
    data.disc && [
      group("zones", zones(data.disc, data.frame)), group("disc", discMark(data.disc, data.outline)),
    ],
    data.fovea && group("fovea", foveaMark(data.fovea)),
    data.bifurcations?.length && forks(data.bifurcations),
    data.disc && data.trunks?.length && group("trunks", tags.draw()),
  ] : [];
  $("#drawn").replaceChildren(...parts.flat().filter(Boolean));
  applySwitches();
}

$("#layers").onchange = applySwitches;
// Tags keep their size on screen, so another zoom needs other places for them.
stage.addEventListener("view", () => {
  clearTimeout(timer);
  timer = setTimeout(() => {
    if (!tags || tags.unit === screenPx()) return;
    tags.unit = screenPx();
    $("[data-layer=trunks]")?.replaceChildren(...tags.draw());
  }, SETTLE_MS);
});
