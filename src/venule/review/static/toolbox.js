// Which tool is in hand, and the keys that work with any of them.

import { $, $$ } from "report/dom.js";
import { once } from "report/keys.js";
import * as stage from "report/stage.js";
import { dialog, keyMaps, press } from "report/viewer.js";
import { commit, eye, offer, sketch } from "./editing.js";
import { disc, drawHandles, fovea } from "./landmarks.js";
import { adding, selecting } from "./vessels.js";

const TOOLS = { selecting, adding, disc, fovea };
let tool = selecting;

function show() {
  const editable = Boolean(eye?.editable);
  dialog.classList.toggle("editable", editable);
  for (const button of $$("#toolbox button")) {
    button.disabled = !editable;
    if (button.dataset.tool) button.ariaPressed = TOOLS[button.dataset.tool] === tool;
  }
  stage.node.classList.toggle("clear", tool !== selecting); // these tools go by the photograph itself
  drawHandles();
  if (!editable) {
    sketch.replaceChildren();
    return offer(eye?.why_not_editable ?? "", "");
  }
  $("#toolbox [data-key=z]").disabled = !eye.can_undo;
  $("#toolbox [data-key=y]").disabled = !eye.can_redo;
  $("#toolbox [data-key='shift+r']").disabled = !eye.value("corrected");
  tool.show();
}

function take(next) {
  tool.cancel();
  tool = next === tool ? selecting : next;
  show();
}

const step = (action) => () => {
  tool.cancel();
  commit({ action });
};

const KEYS = {
  p: once(() => take(adding)), d: once(() => take(disc)), f: once(() => take(fovea)),
  z: step("undo"), "ctrl+z": step("undo"),
  y: step("redo"), "ctrl+y": step("redo"), "ctrl+shift+z": step("redo"),
  "shift+r": once(step("reset")),
  t: () => {
    take(selecting);
    selecting.keys.t();
  },
};

keyMaps.unshift((key) => {
  if (!eye?.editable) return null;
  if (key === "escape") return tool.cancel() && (() => take(selecting));
  return tool.keys[key] ?? KEYS[key];
});
stage.node.addEventListener("tap", ({ detail }) => eye?.editable && tool.tap(detail));
dialog.addEventListener("click", ({ target }) => {
  const key = target.closest("button[data-key]")?.dataset.key;
  if (key) press(key);
});
dialog.addEventListener("eye", show);
// It captures, to run while the eye is still known: a nudge that is waiting must go to that eye.
dialog.addEventListener("leaving", () => {
  if (eye?.editable) take(selecting);
}, { capture: true });
addEventListener("tool-done", () => take(selecting));
