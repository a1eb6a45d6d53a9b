// Sends each verdict to the server, takes in those of other tabs, and says how far saving has got.

import { core, finder, summary } from "report/data.js";
import { $, $$, warn } from "report/dom.js";
import * as verdicts from "report/verdicts.js";
import { ask, busy, inTurn } from "./server.js";

const POLL_MS = 1500;
const TYPING_MS = 600; // a note is sent once the typing pauses
const revisions = new Map(); // by row: of the verdict on show
/** By row: the file that the viewer last showed, which a later run may have replaced. */
export const photographs = new Map();
let unsent = null; // {row, note, timer}
let [mark, build, rowNamed] = [0, summary.build, null];

/** Whether the folder has a newer report than this page. */
export const rebuilt = () => build !== summary.build;

export function showSaving(words, { trouble = false } = {}) {
  for (const node of $$(".saving")) {
    node.textContent = words;
    node.classList.toggle("trouble", trouble);
  }
}

/** Show verdicts that the server gave, as [row, verdict] pairs. */
export function adopt(pairs) {
  for (const [row, { revision }] of pairs) revisions.set(row, revision);
  verdicts.overlay(pairs.filter(([, { revision }]) => revision > 0)
    .map(([row, { excluded, note }]) => [row, { excluded, note }]));
}

const lastSent = new Map(); // by row: its latest request, whose answer is the one to show

/** With no changes, it records only that the reviewer has looked. */
export function send(row, changes) {
  const request = {};
  lastSent.set(row, request);
  showSaving("Saving…");
  return inTurn(async () => {
    const revision = revisions.get(row) ?? verdicts.builtTimes(row).length;
    const [image, photograph] = [core.image.at(row), photographs.get(row) ?? core.photograph.at(row)];
    const { verdict, conflicts } = await ask("verdict", { image, photograph, revision, changes });
    revisions.set(row, verdict.revision);
    if (conflicts.length) {
      $("#note").blur(); // or it would keep showing only its own half
      warn(`${image} was changed elsewhere meanwhile. ${conflicts.join(". ")}.`);
    }
    if (conflicts.length || (lastSent.get(row) === request && unsent?.row !== row)) adopt([[row, verdict]]);
    showSaving("Saved");
  }).catch((error) => {
    warn(`This verdict was not saved: ${error.message}`);
    showSaving("Not saved", { trouble: true });
    mark = 0; // so that what does stand is fetched again
    verdicts.overlay([[row, verdicts.built(row)]]);
  });
}

export function sendNote() {
  if (!unsent) return;
  const { row, note, timer } = unsent;
  clearTimeout(timer);
  unsent = null;
  send(row, { note });
}

async function poll() {
  const idle = () => !busy() && !unsent;
  try {
    const state = await ask("state", { mark });
    build = state.build;
    // While a note is being written, its field does not follow: so neither may its revision.
    if (!idle() || document.activeElement === $("#note")) return;
    mark = state.mark;
    const named = state.verdicts.map(([image, verdict]) => [(rowNamed ??= finder(core.image))(image), verdict]);
    const newer = named.filter(([row, { revision }]) => row >= 0 && revision >= (revisions.get(row) ?? 0));
    if (newer.length) adopt(newer);
    if (state.trouble) showSaving(`Saved, but the tables are behind: ${state.trouble}`, { trouble: true });
    else showSaving(state.current ? "Saved, and the tables are current" : "Saved. Writing the tables…");
  } catch (error) {
    showSaving(error.message, { trouble: true });
  }
}

export async function start() {
  verdicts.onChange((row, changes) => {
    if (!("note" in changes) || unsent?.row !== row) sendNote();
    if (!("note" in changes)) return send(row, changes);
    clearTimeout(unsent?.timer);
    unsent = { row, note: changes.note, timer: setTimeout(sendNote, TYPING_MS) };
  });
  $("#note").addEventListener("blur", sendNote);
  addEventListener("pagehide", sendNote);
  verdicts.overlay([]);
  await poll();
  setInterval(() => document.hidden || poll(), POLL_MS);
}
