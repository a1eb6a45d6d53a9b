// A later photograph warped onto its baseline, and the vessels coloured by their change in width.

import { el, svg } from "report/dom.js";
import { clamp } from "report/wording.js";

const SIDE_PX = 1024;
const OVERLAP_PX = 0.6; // between the mesh's triangles, or their seams would show
const FULL_PERCENT = 25; // the change that has the strongest colour
// Told apart with any kind of colour vision, and from the orange of a retina.
const [NARROWER, SAME, WIDER] = [[0, 200, 255], [150, 150, 150], [255, 225, 0]];
const SWAPPED = "#ff5ce1";

/** A canvas with the picture at `src`: as it is, or moved by a drawing's mesh. */
export async function aligned(src, drawing) {
  const canvas = el("canvas", { width: SIDE_PX, height: SIDE_PX });
  const picture = el("img", { src });
  if (!src || !(await picture.decode().then(() => true, () => false))) return canvas;
  const context = canvas.getContext("2d");
  if (!drawing) {
    context.drawImage(picture, 0, 0, SIDE_PX, SIDE_PX);
    return canvas;
  }
  const cells = Math.sqrt(drawing.mesh.length) - 1;
  const node = (x, y) => drawing.mesh[y * (cells + 1) + x].map((at) => (at * SIDE_PX) / drawing.steps);
  for (let y = 0; y < cells; y++) {
    for (let x = 0; x < cells; x++) {
      drawTriangle(context, picture, node, cells, [x, y], 1);
      drawTriangle(context, picture, node, cells, [x + 1, y + 1], -1);
    }
  }
  return canvas;
}

/** Half of a cell: the corner (x, y), and its neighbours one `way` along each axis. */
function drawTriangle(context, picture, node, cells, [x, y], way) {
  const [corner, across, down] = [node(x, y), node(x + way, y), node(x, y + way)];
  const step = (to) => to.map((at, axis) => (at - corner[axis]) * way);
  const out = (OVERLAP_PX * cells) / SIDE_PX;
  context.save();
  context.setTransform(...step(across), ...step(down), ...corner); // one unit is now one cell
  context.beginPath();
  for (const point of [[-out, -out], [1 + 3 * out, -out], [-out, 1 + 3 * out]]) {
    context.lineTo(...point.map((at) => at * way));
  }
  context.clip();
  context.drawImage(picture, -x, -y, cells, cells);
  context.restore();
}

function colour(percent) {
  const share = clamp(Math.abs(percent) / FULL_PERCENT, 0, 1);
  const end = percent < 0 ? NARROWER : WIDER;
  return `rgb(${SAME.map((level, i) => Math.round(level + share * (end[i] - level)))})`;
}

/** The stretches that both photographs show, on the baseline's picture. */
export function stretchLayer({ steps, stretches }) {
  const lines = stretches.map(([kind, laterKind, percent, width, course]) => {
    const swapped = kind !== laterKind;
    const words = swapped
      ? `${kind} at the baseline, ${laterKind} later: left out`
      : `${kind}, ${Math.abs(percent)} % ${percent < 0 ? "narrower" : "wider"}`;
    return svg("polyline", {
      points: course.join(" "), stroke: swapped ? SWAPPED : colour(percent), "stroke-width": width,
      "stroke-dasharray": swapped && `${2 * width} ${2 * width}`,
    }, svg("title", {}, words));
  });
  return svg("svg", { class: "stretches", viewBox: `0 0 ${steps} ${steps}` }, lines);
}

export function changeLegend() {
  const ramp = `linear-gradient(to right, ${[-1, 0, 1].map((end) => colour(end * FULL_PERCENT))})`;
  return el("p", { id: "change-legend" },
    `${FULL_PERCENT} % narrower`, el("i", { class: "ramp", style: `background: ${ramp}` }), `${FULL_PERCENT} % wider`,
    el("i", { class: "swapped", style: `color: ${SWAPPED}` }), "Artery at one visit, vein at the other");
}
