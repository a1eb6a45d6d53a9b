// The disc and the fovea: handles to drag, and a tool for each that places it by click or by key.

import { svg } from "report/dom.js";
import { discMark, foveaMark, zones } from "report/layers.js";
import * as stage from "report/stage.js";
import { commit, eye, offer, sketch } from "./editing.js";

const GRIP_PX = 11; // on screen
const NUDGE_PX = 2; // on screen
const GROWTH = 1.02;
const PAUSE_MS = 350; // nudges that come quicker than this are one edit
const RADII_PER_FIELD = 14; // a first guess, for an eye in which no disc was found
const handles = svg("g", { id: "handles" });

let moved = null; // {name, place, timer}: a move that has not been sent yet

function showMoving(name, place) {
  stage.node.classList.add(`moving-${name}`);
  sketch.replaceChildren(...(name === "disc"
    ? [...zones(place, eye.layers.frame), discMark(place)] : [foveaMark(place)]));
  drawHandles({ [name]: place });
}

function send() {
  if (!moved) return;
  const { name, place, timer } = moved;
  clearTimeout(timer);
  moved = null;
  commit({ action: name, place });
}

function drag(event, name, placeAt) {
  event.stopPropagation(); // or the stage would pan
  const from = stage.pointAt(event);
  const ended = new AbortController();
  const listen = (type, listener) => addEventListener(type, listener, { signal: ended.signal });
  listen("pointermove", (pointer) => {
    if (!eye || (!moved && Math.hypot(pointer.x - event.x, pointer.y - event.y) < NUDGE_PX)) return;
    moved = { name, place: placeAt(stage.pointAt(pointer), from) };
    showMoving(name, moved.place);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    listen(type, () => {
      ended.abort();
      send();
    });
  }
}

const shifted = ([x, y, ...rest], dx, dy) => [x + dx, y + dy, ...rest];

export function drawHandles(instead = {}) {
  const { disc, fovea } = eye?.editable ? { ...eye.layers, ...instead } : {};
  const handle = (xy, part, name, placeAt, mark) => stage.pinned(xy, mark, svg("circle",
    { class: `grip ${part}`, r: GRIP_PX, onpointerdown: (event) => drag(event, name, placeAt) }));
  const dot = (r) => svg("circle", { class: "handle", r });
  const along = (place) => ([x, y], [fromX, fromY]) => shifted(place, x - fromX, y - fromY);
  const parts = [fovea && handle(fovea, "fovea", "fovea", along(fovea), dot(2.5))];
  if (disc) {
    const [x, y, radius] = disc;
    const [left, , across] = eye.layers.frame;
    // Towards the macula, which is in view, and where no trunk leaves the disc.
    const rim = [x + (x < left + across / 2 ? radius : -radius), y];
    const square = svg("rect", { class: "handle", x: -4, y: -4, width: 8, height: 8 });
    parts.push(handle([x, y], "centre", "disc", along(disc), dot(4.5)),
      handle(rim, "rim", "disc", ([u, v]) => [x, y, Math.hypot(u - x, v - y)], square));
  }
  handles.replaceChildren(...parts.filter(Boolean));
  if (!Object.keys(instead).length) stage.node.classList.remove("moving-disc", "moving-fovea");
}

function placing(name, detail) {
  let latest = null; // where the keys have put it, which the server may not have answered yet
  const current = () => latest ?? eye.layers[name];
  const moveTo = (place) => {
    clearTimeout(moved?.timer);
    latest = place;
    moved = { name, place, timer: setTimeout(send, PAUSE_MS) };
    showMoving(name, place);
  };
  const change = (how) => () => current() && moveTo(how(current()));
  const step = () => NUDGE_PX * stage.screenPx();
  const nudge = (dx, dy) => change((place) => shifted(place, dx * step(), dy * step()));
  const grow = (by) => change(([x, y, radius]) => [x, y, radius * by]);
  return {
    tap(xy) {
      const radius = name === "disc" ? [current()?.[2] ?? eye.layers.frame[2] / RADII_PER_FIELD] : [];
      moveTo([...xy, ...radius]);
      send();
    },
    keys: {
      arrowleft: nudge(-1, 0), arrowright: nudge(1, 0), arrowup: nudge(0, -1), arrowdown: nudge(0, 1),
      ...(name === "disc" && { ",": grow(1 / GROWTH), ".": grow(GROWTH) }),
    },
    show() {
      if (moved) return showMoving(name, moved.place);
      latest = null;
      sketch.replaceChildren();
      offer(`Click the centre of the ${name}.`, detail, [["escape", "Esc", "Done"]]);
    },
    cancel() {
      send();
      return true;
    },
  };
}

export const disc = placing("disc", "The arrows move it; comma and full stop shrink and grow it.");
export const fovea = placing("fovea", "The arrows move it.");

stage.node.append(handles);
