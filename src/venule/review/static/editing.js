// The eye that is being corrected: fetching it, sending its edits, and the bar beneath it.

import { assetPath, columns, core, load, loadColumn, summary } from "report/data.js";
import { $, el, svg, warn } from "report/dom.js";
import * as stage from "report/stage.js";
import * as viewer from "report/viewer.js";
import { adopt, photographs, showSaving } from "./saving.js";
import { ask, inTurn, Refusal } from "./server.js";

/** What is on show, with `image`, `revision` and `editable` besides; null between two eyes. */
export let eye = null;
export const sketch = svg("g", { id: "sketch" });
const revisions = new Map(); // by row: the latest that this tab has shown or made
const listed = new Map(); // by name: the columns that come of comparing rows, which the report has

export const address = (action, query) => `api/${action}?${new URLSearchParams(query)}`;

function eyeFrom(row, { values = {}, automatic: before = {}, ...state }) {
  revisions.set(row, state.revision);
  const value = (name) => listed.get(name)?.at(row) ??
    values[name] ?? (["float", "int"].includes(columns.get(name)?.kind) ? NaN : "");
  const automatic = (name) => (name in before ? before[name] ?? NaN : undefined);
  const image = core.image.at(row);
  return { ...state, row, image, value, automatic, src: assetPath(row, ".jpg") ?? address("picture", { image }) };
}

export async function loadEye(row) {
  try {
    const found = eyeFrom(row, await inTurn(() => ask("eye", { image: core.image.at(row) })));
    adopt([[row, found.verdict]]);
    photographs.set(row, found.value("venule:photograph"));
    if (found.editable) prepare(row);
    found.layers ??= core.key.at(row) && (await load(assetPath(row, ".js")));
    if (found.layers) await el("img", { src: found.src }).decode().catch(() => null);
    return found;
  } catch (error) {
    return { ...eyeFrom(row, {}), whyNoPicture: error.message };
  }
}

/** Have the server read an eye's files ahead of time. */
export const prepare = (row) => ask("prepare", { image: core.image.at(row) }).catch(() => {});

/** These must be fetched before an edit has the report rebuilt. */
export const loadLists = () => Promise.all(
  ["venule:visits", ...summary.attention.map(({ kind }) => `venule:${kind}:why`)]
    .map(async (name) => listed.set(name, await loadColumn(name))));

/** Fill the bar: a line and a smaller one, and buttons as [key, its label, words, main]. */
export function offer(words, detail, choices = []) {
  $("#prompt").className = "";
  $("#prompt").replaceChildren(words, el("span", {}, detail));
  $("#choices").replaceChildren(...choices.map(([key, label, text, main]) =>
    el("button", { "data-key": key, class: main && "main" }, text, el("kbd", {}, label))));
}

export function refuse(words) {
  $("#prompt").className = "refused";
  $("#prompt").replaceChildren(words[0].toUpperCase() + words.slice(1));
}

async function overtaken(row, error) {
  warn(error.message);
  const fresh = await loadEye(row);
  if (eye?.row === row) viewer.redraw(fresh);
}

/** Ask what an edit would do, and store nothing. Null if there is no answer worth showing. */
export async function foresee(action, edit) {
  const { row, image } = eye;
  try {
    if (!(await inTurn(() => eye?.row === row))) return null;
    return await ask(action, { image, revision: revisions.get(row), edit });
  } catch (error) {
    if (error.overtaken) overtaken(row, error);
    else refuse(error.message);
    return null;
  }
}

/** Make an edit and store it. */
export async function commit(edit) {
  const { row, image } = eye;
  showSaving("Saving…");
  try {
    const edited = await inTurn(async () =>
      eyeFrom(row, await ask("edit", { image, revision: revisions.get(row), edit })));
    showSaving("Saved");
    if (eye?.row === row) viewer.redraw(edited);
  } catch (error) {
    showSaving("Not saved", { trouble: true });
    if (error.overtaken) return overtaken(row, error);
    if (eye?.row === row) viewer.redraw(eye);
    if (error instanceof Refusal && eye?.row === row) refuse(error.message);
    else warn(`The correction of ${image} was not saved: ${error.message}`);
  }
}

stage.node.append(sketch);
viewer.dialog.addEventListener("eye", ({ detail }) => (eye = detail));
viewer.dialog.addEventListener("leaving", () => (eye = null));
