// The camera's own pixels, fetched without loss for whatever part a zoom has in view.
// They come with the light evened out, like the picture beneath them, if the reader asks for that.

import { $, svg } from "report/dom.js";
import * as stage from "report/stage.js";
import { dialog } from "report/viewer.js";
import { address, eye } from "./editing.js";

const SETTLE_MS = 120;
const MOST_TILES = 36;
const CLOSE_UP = 3; // pixels of the screen to one of the camera, from which each is drawn square
const tiles = svg("g", { id: "tiles" });
const shown = new Set();
const enhance = $("#layers [name=enhanced]");
const manner = () => (enhance.checked ? { enhanced: 1 } : {});
let timer;

function fetchVisible() {
  if (!eye?.editable) return;
  const { tile_px: side, image } = eye;
  const size = [eye.value("width_px"), eye.value("height_px")];
  const { x, y, width, height } = stage.node.viewBox.baseVal;
  const within = (from, length, most) => Array.from({ length: Math.ceil(most / side) }, (_, i) => i)
    .filter((i) => (i + 1) * side > from && i * side < from + length);
  const [across, down] = [within(x, width, size[0]), within(y, height, size[1])];
  const zoomed = Math.min(width, height) < eye.layers.frame[2];
  stage.node.classList.toggle("close-up", stage.screenPx() < 1 / CLOSE_UP);
  if (!zoomed || across.length * down.length > MOST_TILES) return;
  for (const [column, row] of across.flatMap((column) => down.map((row) => [column, row]))) {
    const href = address("tile", { image, column, row, ...manner() });
    if (shown.has(href)) continue;
    shown.add(href);
    const [left, top] = [column * side, row * side];
    tiles.append(svg("image", {
      href, x: left - 0.5, y: top - 0.5,
      width: Math.min(side, size[0] - left), height: Math.min(side, size[1] - top),
    }));
  }
}

function clear() {
  tiles.replaceChildren();
  shown.clear();
}

function showPicture() {
  if (!eye?.editable) return;
  const href = enhance.checked ? address("picture", { image: eye.image, ...manner() }) : eye.src;
  if ($("#picture image").getAttribute("href") !== href) $("#picture image").setAttribute("href", href);
}

$("#picture").after(tiles);
stage.node.addEventListener("view", () => {
  clearTimeout(timer);
  timer = setTimeout(fetchVisible, SETTLE_MS);
});
dialog.addEventListener("leaving", clear);
dialog.addEventListener("eye", showPicture);
enhance.addEventListener("change", () => {
  clear();
  showPicture();
  fetchVisible();
});
