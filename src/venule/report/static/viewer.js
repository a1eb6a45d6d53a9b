// One photograph at a time: stepping through a list, the verdict, and the keys.
//
// An eye is {row, src, layers, value(name), automatic(name)}, from the source that main.js was
// started with. The dialog sends "leaving" before it lets go of one, and "eye" once it shows one.

import { fileName, statusBadge } from "report/cards.js";
import { core, summary } from "report/data.js";
import { showDetails } from "report/details.js";
import { $ } from "report/dom.js";
import { pageOf } from "report/gallery.js";
import { isTyping, keyName, once } from "report/keys.js";
import { drawLayers, drawPicture, switches } from "report/layers.js";
import * as route from "report/route.js";
import * as stage from "report/stage.js";
import * as verdicts from "report/verdicts.js";
import { whole } from "report/wording.js";

const [PAN_PX, SCROLL_PX] = [80, 60];
export const dialog = $("#viewer");
const [note, details] = [$("#note"), $("#details")];
// The list stays as it was when the viewer opened, so that a verdict never moves the place in it.
let [rows, position] = [[], 0];
let [source, shown] = [null, null];

/** Draw an eye's layers and numbers, leaving the zoom as it is. */
export function redraw(eye) {
  const { value } = (shown = eye);
  // The scale as it was applied, with any correction for the eye's length.
  const scaleOf = (kind) => value(`${kind}_calibre_um`) / value(`${kind}_calibre_px`);
  drawLayers(eye.layers, scaleOf("artery") || scaleOf("vein"));
  $("#standing").replaceChildren(statusBadge(value("status"), value("venule:standing"), value("corrected")));
  showDetails(eye);
  dialog.dispatchEvent(new CustomEvent("eye", { detail: eye }));
}

async function show(to) {
  dialog.dispatchEvent(new Event("leaving"));
  position = to;
  const row = rows[to];
  $("#title").replaceChildren(fileName(core.image.at(row)));
  $("#position").textContent = `${whole(to + 1)} of ${whole(rows.length)}`;
  $("#previous").ariaDisabled = to === 0;
  $("#next").ariaDisabled = to === rows.length - 1;
  note.value = verdicts.of(row).note;
  showVerdict();

  dialog.ariaBusy = true;
  const eye = await source.loadEye(row);
  if (row !== rows[position] || !dialog.open) return;
  drawPicture(eye.src, eye.layers);
  $("#layers").hidden = !eye.layers; // before the stage's size is taken
  stage.fit(eye.layers?.frame ?? [0, 0, 1]);
  redraw(eye);
  details.scrollTop = 0;
  $("#no-picture").hidden = Boolean(eye.layers);
  $("#no-picture").textContent = eye.whyNoPicture ?? (eye.value("status") === "failed"
    ? "This file could not be analysed, so it has no picture here."
    : "No picture was stored. Running the analysis again, with its report on, adds it.");
  dialog.ariaBusy = false;
  if (to + 1 < rows.length) source.prepare(rows[to + 1]);
}

function step(by) {
  const to = position + by;
  if (to < 0 || to >= rows.length) return;
  route.note({ photo: core.image.at(rows[to]) });
  show(to);
}

function showVerdict() {
  if (!rows.length) return;
  const verdict = verdicts.of(rows[position]);
  $("#exclude").ariaPressed = verdict.excluded;
  $("#exclude span").textContent = verdict.excluded ? "Excluded" : "Exclude";
  dialog.classList.toggle("excluded", verdict.excluded);
  if (document.activeElement !== note) note.value = verdict.note;
}

export function open(list, row, from) {
  [rows, source] = [list.includes(row) ? list : [row], from];
  if (!dialog.open) {
    dialog.showModal();
    dialog.focus();
  }
  return show(rows.indexOf(row));
}

/** Go back to the list, at the page that holds the last photograph seen. */
export function leave() {
  const page = pageOf(position);
  const inGallery = route.params().get("view") === "gallery";
  route.go({ photo: null, page: page > 1 && inGallery ? page : null, ...(!inGallery && { look: null }) });
}

/** Close, and give the row that was on show. */
export function close() {
  if (!dialog.open) return null;
  dialog.dispatchEvent(new Event("leaving"));
  dialog.close();
  return rows[position];
}

function lookAtZones() {
  const [x, y, radius] = shown?.layers?.disc ?? [];
  if (radius) stage.look([x, y], 2 * (summary.zones.zone_b[1] + 1) * radius);
}

const toggle = () => verdicts.toggle(rows[position]);
const scroll = (pages, px = 0) => () => details.scrollBy(0, pages * 0.9 * details.clientHeight + px);
const KEYS = new Map(Object.entries({
  arrowright: () => step(1), j: () => step(1), arrowleft: () => step(-1), k: () => step(-1),
  "shift+arrowright": () => stage.pan(PAN_PX, 0), "shift+arrowleft": () => stage.pan(-PAN_PX, 0),
  "shift+arrowdown": () => stage.pan(0, PAN_PX), "shift+arrowup": () => stage.pan(0, -PAN_PX),
  arrowdown: scroll(0, SCROLL_PX), arrowup: scroll(0, -SCROLL_PX), pagedown: scroll(1), pageup: scroll(-1),
  "+": () => stage.zoom(stage.ZOOM_STEP), "=": () => stage.zoom(stage.ZOOM_STEP),
  "-": () => stage.zoom(1 / stage.ZOOM_STEP), 0: () => stage.zoom(0),
  b: lookAtZones,
  x: once(toggle),
  n: () => note.focus(),
  "?": () => $("#keys").togglePopover(),
  escape: leave,
  ...Object.fromEntries(switches.map((box) => [box.dataset.key, () => box.click()])),
}));

/** Functions from a key's name to its action, if they have one. The first that has one wins. */
export const keyMaps = [(key) => KEYS.get(key)];

const mapped = (key) => keyMaps.map((map) => map(key)).find(Boolean);

/** Do what a key does. */
export const press = (key) => mapped(key)?.();

function actionFor(event) {
  const key = keyName(event);
  const popover = $(":popover-open");
  if (isTyping(event)) return ["enter", "escape"].includes(key) && (() => dialog.focus());
  if (key === "escape" && popover) return () => popover.hidePopover();
  if (key === "enter" && event.target.matches("button, summary, a")) return null;
  return mapped(key);
}

addEventListener("keydown", (event) => {
  const action = dialog.open && !$("#who").open && !event.isComposing && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});
// What was clicked with the mouse must not keep the focus, or Enter and Space would click it again.
dialog.addEventListener("click", (event) => {
  if (event.detail && !isTyping(event) && !$("#who").open) dialog.focus();
});
dialog.oncancel = (event) => {
  event.preventDefault();
  leave();
};
note.oninput = () => verdicts.change(rows[position], { note: note.value.trim() });
$("#exclude").onclick = toggle;
$("#previous").onclick = () => step(-1);
$("#next").onclick = () => step(1);
$("#leave").onclick = leave;
verdicts.onShow(showVerdict);
