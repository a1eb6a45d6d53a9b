// One eye's visits: a later photograph over its baseline, and the changes with their intervals.
//
// A participant's script holds their rows of changes.csv, and a drawing for each compared image.

import { assetPath, load, rowOf, summary } from "report/data.js";
import { $, el } from "report/dom.js";
import { keyName } from "report/keys.js";
import { dialog as viewer, keyMaps } from "report/viewer.js";
import { changeChart, changeInWords, MEASURES } from "report/visits-charts.js";
import { aligned, changeLegend, stretchLayer } from "report/visits-pictures.js";

const ZOOM = 3;
const MODES = { swipe: ["Swipe", "S"], flicker: ["Flicker", "F"], vessels: ["Vessels by change", "C"] };

let eye = null; // the one in the viewer
let [rows, drawings, position] = [[], {}, 0];

const opener = el("button", { id: "to-visits", hidden: true, onclick: open }, "Visits ", el("kbd", {}, "G"));
const title = el("h2", { id: "visits-title" });
const modes = Object.entries(MODES).map(([mode, [words, key]]) =>
  el("button", { "data-mode": mode, onclick: () => setMode(mode) }, `${words} `, el("kbd", {}, key)));
const [before, after] = ["before", "after"].map((name) => el("div", { class: `sheet ${name}` }));
const divider = el("input", {
  type: "range", min: 0, max: 100, step: "any", "aria-label": "Where the later photograph begins",
  oninput: () => swipeTo(divider.value),
});
const pair = el("div", { id: "pair", onclick: zoom, onpointermove: dragDivider }, before, after);
const side = el("div", { id: "visits-side" });
const dialog = el("dialog", { id: "visits", "aria-labelledby": "visits-title", tabindex: -1 },
  el("header", {}, el("button", { onclick: () => dialog.close() }, "Back ", el("kbd", {}, "Esc")), title, modes),
  el("div", { id: "visits-screen" }, pair, divider, changeLegend()),
  side);

function setMode(mode) {
  dialog.dataset.mode = mode;
  for (const button of modes) button.ariaPressed = button.dataset.mode === mode;
}

function swipeTo(percent) {
  divider.value = percent;
  pair.style.setProperty("--divider", `${percent}%`);
}

function placeOf({ clientX, clientY }) {
  const { left, top, width } = pair.getBoundingClientRect();
  return [clientX - left, clientY - top].map((px) => (100 * px) / width);
}

function dragDivider(event) {
  if (dialog.dataset.mode === "swipe") swipeTo(placeOf(event)[0]);
}

function zoom(event) {
  const zoomed = pair.classList.toggle("zoomed");
  if (zoomed) pair.style.setProperty("--about", placeOf(event).map((at) => `${at}%`).join(" "));
  pair.style.setProperty("--zoom", zoomed ? ZOOM : 1);
}

const visitName = (visit) => (visit ? `Visit ${visit}` : "No visit");

function pictureOf(image) {
  const row = rowOf(image);
  return row < 0 ? null : assetPath(row, ".jpg");
}

function fill(sheet, words, ...layers) {
  sheet.replaceChildren(el("div", { class: "zoomable" }, layers), el("span", { class: "label" }, words));
}

async function show(to) {
  if (!rows[to]) return;
  const row = rows[(position = to)];
  const drawing = Object.hasOwn(drawings, row.image) ? drawings[row.image] : null;
  showSide(row);
  dialog.ariaBusy = true;
  const [baseline, later] = await Promise.all([
    aligned(pictureOf(row.baseline_image)), aligned(pictureOf(row.image), drawing),
  ]);
  if (row !== rows[position]) return;
  fill(before, `Baseline: ${visitName(row.baseline_visit).toLowerCase()}`, baseline, drawing && stretchLayer(drawing));
  fill(after, `${visitName(row.visit)}${drawing ? "" : ", not aligned"}`, later);
  dialog.ariaBusy = false;
}

function showSide(row) {
  const buttons = rows.map((each, i) =>
    el("button", { "aria-pressed": String(i === position), title: each.image, onclick: () => show(i) },
      visitName(each.visit), each.same_eye === false && el("b", {}, "misfiled")));
  const charts = MEASURES.filter(({ name }) => rows.some((each) => name in each)).map((measure) =>
    el("section", {},
      el("h3", {}, measure.title, el("span", {}, changeInWords(row, measure, summary.interval_errors))),
      changeChart(rows, position, measure, summary.interval_errors)));
  const hadFocus = side.contains(document.activeElement);
  side.replaceChildren(el("div", {},
    el("nav", { "aria-label": "Visits" }, buttons),
    el("p", { class: "soft" }, row.image, row.baseline_image && ` against ${row.baseline_image}`),
    row.reason && el("p", { class: "notice" }, row.reason),
    charts,
    charts.length > 0 && el("p", { class: "soft" }, "Changes from the baseline, with 95 % intervals.")));
  if (hadFocus) buttons[position].focus();
}

async function open() {
  const [key, image] = [eye.value("venule:visits"), eye.value("image")];
  const data = await load(`photos/visits/${key.slice(0, 2)}/${key}.js`);
  const all = data?.rows ?? [];
  const own = all.find((row) => row.image === image) ?? all.find((row) => row.baseline_image === image);
  if (!own) {
    opener.disabled = true;
    opener.title = "This eye has no other visit to compare";
    return;
  }
  [rows, drawings] = [all.filter((row) => row.laterality === own.laterality), data.drawings];
  title.textContent = `Participant ${own.participant}${own.laterality ? `, ${own.laterality} eye` : ""}`;
  for (const sheet of [before, after]) sheet.replaceChildren();
  if (!dialog.open) dialog.showModal();
  dialog.focus();
  await show(rows.indexOf(own));
}

const KEYS = new Map(Object.entries({
  arrowright: () => show(position + 1), arrowleft: () => show(position - 1),
  g: () => dialog.close(), escape: () => dialog.close(),
  ...Object.fromEntries(Object.entries(MODES).map(([mode, [, key]]) => [key.toLowerCase(), () => setMode(mode)])),
}));

addEventListener("keydown", (event) => {
  if (!dialog.open) return;
  event.stopPropagation(); // the viewer beneath has keys of its own
  const key = keyName(event);
  if (!KEYS.has(key) || (event.target === divider && key.startsWith("arrow"))) return;
  event.preventDefault();
  KEYS.get(key)();
}, { capture: true });
viewer.addEventListener("eye", ({ detail }) => {
  eye = detail;
  opener.hidden = !eye.value("venule:visits");
  opener.disabled = false;
  opener.title = "This eye's other visits";
});
viewer.addEventListener("leaving", () => dialog.close());
keyMaps.push((key) => key === "g" && !opener.hidden && open);

$("#position").after(opener);
document.body.append(dialog);
setMode("swipe");
swipeTo(50);
