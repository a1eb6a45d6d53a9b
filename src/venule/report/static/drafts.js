// The verdicts made in a report on disk: kept in the browser until they are downloaded and merged.
//
// A draft is one change, to `excluded` or to `note` of one photograph. Each has a key of its own,
// so that two tabs never overwrite each other. Pages on disk may all share one storage, so a key
// names the study and the folder. No page removes a key: another may still need it.

import { core, finder, summary } from "report/data.js";
import { $, $$, el, warn } from "report/dom.js";
import * as reviewer from "report/reviewer.js";
import * as verdicts from "report/verdicts.js";
import { plural } from "report/wording.js";

const NAME_KEY = "venule:reviewer";
const STUDY = `venule:2:${summary.study}:`;
const HERE = `${STUDY}${location.pathname} `; // a path in an address has no spaces
const EARLIER_RELEASE = `venule:1:${summary.study}:`;
const NO_VERDICT = { excluded: false, note: "" };
const HEADER = [
  "image", "excluded", "note", "reviewer", "excluded_at", "note_at", "revision", "photograph", "study",
];
// The rule of venule.io.tables, whose reader takes the apostrophe off again.
const FORMULA = /^(?![-+]\d*[.,]?\d+(?:[eE][-+]?\d+)?$)'*(?:[\t\r]|\s*[-=+@])/;

// By key: {image, photograph, field, value, was, time, reviewer, revision, downloaded}, and its row.
const drafts = new Map();
let elsewhere = []; // drafts of this study that were made in another place
let [rowNamed, rowWithContent] = [null, null];

const keyOf = ({ field, photograph, image }) => `${HERE}${field} ${photograph} ${image}`;

function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    warn("This browser is not saving verdicts. Download them before you close this page.");
  }
}

function keep(draft) {
  const { row, ...kept } = draft;
  drafts.set(keyOf(draft), draft);
  withStorage((storage) => storage.setItem(keyOf(draft), JSON.stringify(kept)));
}

/** A draft belongs to a photograph's content: it follows a new name, and never a new picture. */
function placed(draft) {
  const named = (rowNamed ??= finder(core.image))(draft.image);
  const photograph = draft.photograph ?? core.photograph.at(named);
  if (named >= 0 && core.photograph.at(named) === photograph) return { ...draft, photograph, row: named };
  return { ...draft, row: photograph ? (rowWithContent ??= finder(core.photograph))(photograph) : -1 };
}

/** Whether a draft is about a photograph of this report, and its results have yet to take it in. */
const open = ({ row, time }) => row >= 0 && !verdicts.builtTimes(row).includes(time);
const differs = ({ row, field, value }) => value !== verdicts.built(row)[field];

/** A change that was taken back is no change, unless its first half has been downloaded. */
const counts = (draft) => open(draft) && (draft.value !== draft.was || draft.downloaded);
const pending = () => [...drafts.values()].filter(counts);
const own = () => pending().filter((draft) => [reviewer.current(), ""].includes(draft.reviewer));
const countRows = (some) => new Set(some.map(({ row }) => row)).size;

function fromEarlierRelease(key, verdict) {
  const made = { image: key.slice(EARLIER_RELEASE.length), reviewer: "", revision: 0 };
  const time = new Date(0).toISOString();
  return Object.entries(NO_VERDICT).map(([field, was]) => ({ ...made, field, value: verdict[field], was, time }));
}

function restore() {
  const found = [];
  for (const [key, text] of withStorage(Object.entries) ?? []) {
    if (key.startsWith(HERE)) drafts.set(key, placed(JSON.parse(text)));
    else if (key.startsWith(STUDY)) found.push(JSON.parse(text));
    else if (key.startsWith(EARLIER_RELEASE)) found.push(...fromEarlierRelease(key, JSON.parse(text)));
  }
  elsewhere = found.map(placed).filter((draft) => counts(draft) && differs(draft));
  reviewer.set(withStorage((storage) => storage.getItem(NAME_KEY)) ?? "");
  // Of two drafts for one row, as after a change of name, the later one shows.
  const shown = pending().sort((a, b) => a.time.localeCompare(b.time));
  verdicts.overlay(shown.map(({ row, field, value }) => [row, { [field]: value }]), { replace: true });
  showCounts();
}

function record(row, changes) {
  for (const [field, value] of Object.entries(changes)) {
    const draft = { image: core.image.at(row), photograph: core.photograph.at(row), field, value, row };
    const before = drafts.get(keyOf(draft));
    keep({
      ...draft, was: verdicts.built(row)[field], time: new Date().toISOString(), reviewer: reviewer.current(),
      revision: verdicts.builtTimes(row).length, downloaded: before && open(before) && before.downloaded,
    });
  }
  showCounts();
}

const offered = () => elsewhere.filter((draft) => !drafts.has(keyOf(draft)));

function showCounts() {
  const [here, there] = [countRows(pending()), countRows(offered())];
  for (const button of $$(".download")) button.disabled = own().length === 0;
  $("#pending").hidden = here === 0;
  $("#pending b").textContent = plural(here, "verdict");
  $("#elsewhere").hidden = there === 0;
  $("#elsewhere b").textContent = plural(there, "verdict");
}

async function download() {
  if (!reviewer.current() && !(await reviewer.ask())) return;
  const byRow = Map.groupBy(own(), ({ row }) => row);
  const lines = [...byRow].sort(([a], [b]) => a - b).map(([row, changes]) => ({
    ...verdicts.of(row),
    ...Object.fromEntries(changes.map(({ field, time }) => [`${field}_at`, time])),
    image: core.image.at(row), photograph: core.photograph.at(row) || "unread", study: summary.study,
    reviewer: reviewer.current(), revision: Math.min(...changes.map(({ revision }) => revision)),
  }));
  const cell = (text) => `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const body = lines.map((line) => HEADER.map((name) => cell(String(line[name] ?? ""))).join());
  const file = new Blob([`\ufeff${[HEADER.join(), ...body].join("\r\n")}\r\n`], { type: "text/csv" });
  const who = reviewer.current().replace(/[^\p{L}\p{N}]+/gu, "-");
  const day = new Date().toISOString().slice(0, 10);
  el("a", { href: URL.createObjectURL(file), download: `verdicts-${who}-${day}.csv` }).click();
  for (const draft of own()) keep({ ...draft, reviewer: reviewer.current(), downloaded: true });
}

/** Call once the core columns are there. */
export function start() {
  restore();
  verdicts.onChange(record);
  reviewer.onChange((name) => {
    withStorage((storage) => storage.setItem(NAME_KEY, name));
    showCounts();
  });
  addEventListener("storage", ({ key }) => (key === NAME_KEY || key?.startsWith(STUDY)) && restore());
  for (const button of $$(".download")) button.onclick = download;
  $("#elsewhere button").onclick = () => {
    offered().forEach(keep);
    restore();
  };
}
