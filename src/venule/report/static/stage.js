// Zooming and panning. The stage's units are the photograph's own pixels.
//
// It sends "view" when what is in view has changed, and "tap" for a press that did not move.

import { $, svg } from "report/dom.js";
import { clamp } from "report/wording.js";

const MOST_ZOOM = 24;
const STEADY_PX = 4; // a hand moves this much while it clicks
export const ZOOM_STEP = 1.5;
export const node = $("#stage");

const pointers = new Map();
let pressed = null; // the press that may yet be a tap
let bounds = { x: 0, y: 0, side: 1 };
let view = { x: 0.5, y: 0.5, zoom: 1 }; // the centre, as shares of the bounds

const screenSide = () => view.zoom * 0.98 * Math.min(node.clientWidth, node.clientHeight);

/** The photograph's pixels to one of the screen. */
export const screenPx = () => bounds.side / screenSide();

/** The point of the photograph under a pointer. */
export function pointAt({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(node.getScreenCTM().inverse());
  return [x, y];
}

function draw() {
  if (!screenSide()) return;
  const slack = 0.5 * (1 - 1 / view.zoom ** 2);
  for (const axis of "xy") view[axis] = clamp(view[axis], 0.5 - slack, 0.5 + slack);
  const [width, height] = [node.clientWidth * screenPx(), node.clientHeight * screenPx()];
  const [x, y] = [bounds.x + view.x * bounds.side, bounds.y + view.y * bounds.side];
  node.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
  node.style.setProperty("--screen-px", screenPx()); // keeps marks and labels one size on screen
  $("#zoom-fit").textContent = view.zoom > 1 ? `${view.zoom.toFixed(1)}×` : "Fit";
  node.dispatchEvent(new Event("view"));
}

export function pan(dx, dy) {
  view.x += dx / screenSide();
  view.y += dy / screenSide();
  draw();
}

/** Zoom about a pointer's place, which then stays over the same spot, or about the centre. */
export function zoom(factor, pointer) {
  const box = node.getBoundingClientRect();
  const dx = pointer ? pointer.clientX - box.x - box.width / 2 : 0;
  const dy = pointer ? pointer.clientY - box.y - box.height / 2 : 0;
  const before = view.zoom;
  view.zoom = clamp(before * factor, 1, MOST_ZOOM);
  pan(dx * (view.zoom / before - 1), dy * (view.zoom / before - 1));
}

/** Fill the stage with a square about a point. */
export function look([x, y], side) {
  const zoom = clamp(bounds.side / side, 1, MOST_ZOOM);
  view = { x: (x - bounds.x) / bounds.side, y: (y - bounds.y) / bounds.side, zoom };
  draw();
}

/** Fit a new photograph's field to the screen. */
export function fit([left, top, side]) {
  bounds = { x: left - 0.5, y: top - 0.5, side };
  view = { x: 0.5, y: 0.5, zoom: 1 };
  draw();
}

/** Something that keeps its size on screen, placed at a point of the photograph. */
export const pinned = ([x, y], ...parts) =>
  svg("g", { transform: `translate(${x} ${y})` }, svg("g", { class: "pinned" }, parts));

node.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
}, { passive: false });
node.ondblclick = (event) => zoom(view.zoom > 1 ? 0 : 3, event);
node.onpointerdown = (event) => {
  if (event.button) return;
  node.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, event);
  pressed = pointers.size === 1 ? event : null;
};
node.onpointerup = () => {
  if (pressed) node.dispatchEvent(new CustomEvent("tap", { detail: pointAt(pressed) }));
  pressed = null;
};
node.onlostpointercapture = (event) => pointers.delete(event.pointerId);
node.onpointermove = (event) => {
  const gap = (from, to) => Math.hypot(to.clientX - from.clientX, to.clientY - from.clientY) || 1;
  const before = pointers.get(event.pointerId);
  if (!before || (pressed && gap(pressed, event) < STEADY_PX)) return;
  pressed = null;
  pointers.set(event.pointerId, event);
  const other = [...pointers.values()].find((each) => each !== event);
  if (other) zoom(gap(other, event) / gap(other, before), other);
  else pan(before.clientX - event.clientX, before.clientY - event.clientY);
};
$("#zoom-in").onclick = () => zoom(ZOOM_STEP);
$("#zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
$("#zoom-fit").onclick = () => zoom(0);
new ResizeObserver(draw).observe(node);
