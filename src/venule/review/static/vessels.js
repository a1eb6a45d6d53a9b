// The tools for vessels: selecting one to swap or drop it, and adding one.
//
// A tool has `tap(xy)`, `keys`, `show()` for when its eye is drawn anew, and `cancel()`, which says
// whether there was anything to cancel. It sends "tool-done" to be put away.

import { columns } from "report/data.js";
import { $, svg } from "report/dom.js";
import { once } from "report/keys.js";
import { outline } from "report/layers.js";
import * as stage from "report/stage.js";
import { figure } from "report/wording.js";
import { commit, eye, foresee, offer, sketch } from "./editing.js";

const REACH_PX = 12; // on screen: by how much a click may miss
const SCOPES = new Map([
  ["branches", "With branches"], ["stretch", "Stretch alone"], ["whole", "Whole vessel"],
]);
const KINDS = { artery: "Artery", vein: "Vein", unknown: "Vessel of unknown kind" };
const FORESEEN = ["avr", "crae_px", "crve_px"];

let picked = null; // {at, reach_px, scope}
let trunk = -1;

function swapWords(values) {
  const moved = FORESEEN.filter((name) => figure(values[name] ?? NaN) !== figure(eye.value(name)));
  const words = moved.map((name) =>
    `${columns.get(name).title} ${figure(eye.value(name))} → ${figure(values[name] ?? NaN)}`);
  return words.length ? `If swapped: ${words.join(", ")}` : "A swap leaves CRAE and CRVE as they are";
}

async function pick(wanted) {
  picked = wanted;
  const edit = { action: "relabel", ...wanted, to: "other" };
  const found = await foresee("outline", edit);
  if (picked !== wanted || !found) return;
  if (!found.outline) {
    picked = null;
    return selecting.show();
  }
  sketch.replaceChildren(outline(found.outline, eye.layers, `selected ${found.kind}`));
  const kinds = found.kind === "unknown"
    ? [["a", "A", "Artery", true], ["v", "V", "Vein", true]]
    : [["s", "S", found.kind === "vein" ? "Make artery" : "Make vein", true]];
  offer(KINDS[found.kind], "\u00a0",
    [["w", "W", SCOPES.get(wanted.scope)], ...kinds, ["delete", "Del", "Drop"]]);
  const trial = found.kind !== "unknown" && (await foresee("trial", edit));
  if (picked === wanted && trial) $("#prompt span").textContent = swapWords(trial.values);
}

const relabel = (to) => once(() => {
  if (picked) commit({ action: "relabel", ...picked, to });
  picked = null;
});

function nextScope() {
  const scopes = [...SCOPES.keys()];
  if (picked) pick({ ...picked, scope: scopes[(scopes.indexOf(picked.scope) + 1) % scopes.length] });
}

function nextTrunk(by) {
  const trunks = eye.layers.trunks ?? [];
  if (!trunks.length) return;
  trunk = (Math.max(trunk, by < 0 ? 0 : -1) + by + trunks.length) % trunks.length;
  const { xy, width_px: width } = trunks[trunk];
  pick({ at: xy[Math.floor(xy.length / 2)], reach_px: width, scope: "branches" });
}

export const selecting = {
  tap: (at) => pick({ at, reach_px: REACH_PX * stage.screenPx(), scope: "branches" }),
  keys: {
    s: relabel("other"), a: relabel("artery"), v: relabel("vein"),
    delete: relabel("none"), backspace: relabel("none"),
    w: nextScope, t: () => nextTrunk(1), "shift+t": () => nextTrunk(-1),
  },
  show() {
    sketch.replaceChildren();
    if (picked) return pick({ ...picked }); // it was clicked while an edit was on its way
    offer("Click a vessel to swap its kind or drop it.", "Drag the white handles of the disc and the fovea.");
  },
  cancel() {
    const had = picked !== null;
    [picked, trunk] = [null, -1];
    return had;
  },
};

let points = [];

async function showCourse() {
  const wanted = points;
  const dots = wanted.map((xy) => stage.pinned(xy, svg("circle", { class: "fork", r: 3 })));
  sketch.replaceChildren(...(wanted.length > 1 ? sketch.querySelectorAll(".new") : []), ...dots);
  const choices = [
    wanted.length > 1 && ["a", "A", "Add as artery", true], wanted.length > 1 && ["v", "V", "Add as vein", true],
    wanted.length > 0 && ["backspace", "⌫", "Last point"], ["escape", "Esc", "Cancel"],
  ];
  offer("Click along the missed vessel.", "Its ends and its bends are enough.", choices.filter(Boolean));
  if (wanted.length < 2) return;
  const found = await foresee("outline", { action: "add", points: wanted, to: "artery" });
  if (points !== wanted || !found) return;
  sketch.replaceChildren(outline(found.outline, eye.layers, "selected new"), ...dots);
  $("#prompt span").textContent = `It is ${found.width_px.toFixed(1)} px wide.`;
}

const add = (to) => once(() => {
  if (points.length < 2) return;
  commit({ action: "add", points, to });
  points = [];
  dispatchEvent(new Event("tool-done"));
});

export const adding = {
  tap(xy) {
    points = [...points, xy];
    showCourse();
  },
  keys: {
    a: add("artery"), v: add("vein"),
    backspace() {
      points = points.slice(0, -1);
      showCourse();
    },
  },
  show: showCourse,
  cancel() {
    points = [];
    return true;
  },
};
