// The report as `venule review` serves it: eyes from the server, and every change saved there.

import "./templates.js";
import { core, loadColumn } from "report/data.js";
import { $, warn } from "report/dom.js";
import { once } from "report/keys.js";
import { switches } from "report/layers.js";
import { start } from "report/main.js";
import { selectRows } from "report/query.js";
import * as reviewer from "report/reviewer.js";
import * as route from "report/route.js";
import * as verdicts from "report/verdicts.js";
import { dialog, keyMaps } from "report/viewer.js";
import { eye, loadEye, loadLists, prepare } from "./editing.js";
import * as saving from "./saving.js";
import { inTurn } from "./server.js";
import "./tiles.js";
import "./toolbox.js";

const NAME_KEY = "venule:reviewer";

/** The list that Next goes through: the one that was opened, or else all by their need of a look. */
async function goOn() {
  const params = route.params();
  const narrowed = [...params.keys()].some((key) => /^(look|sort|verdict)$|:/.test(key));
  const list = narrowed && dialog.open ? params : new URLSearchParams({ look: "next" });
  const row = (await selectRows(list)).find((each) => !verdicts.seen(each));
  if (row === undefined) return warn("Every photograph of this list has been looked at.");
  const address = route.link({ photo: core.image.at(row) }, list);
  if (dialog.open) location.replace(address);
  else location.assign(address);
}

function done() {
  if (!eye) return;
  if (!verdicts.seen(eye.row)) {
    verdicts.overlay([[eye.row, {}]]);
    saving.send(eye.row, {});
  }
  goOn();
}

/** Edits have the report rebuilt. The address holds all of the page's state, so it just reloads. */
function reload() {
  saving.sendNote();
  inTurn(() => location.reload());
}

keyMaps.push((key) => key === "enter" && once(done));
$("#begin").onclick = goOn;
dialog.addEventListener("leaving", saving.sendNote);
addEventListener("hashchange", () => saving.rebuilt() && !route.params().has("photo") && reload());
addEventListener("outdated", (event) => {
  if (event.detail === sessionStorage.getItem("venule:missing")) return; // a reload did not help
  sessionStorage.setItem("venule:missing", event.detail);
  event.preventDefault();
  reload();
});
// Nor does a reload change what the reviewer has switched on.
for (const box of switches) {
  box.checked = JSON.parse(sessionStorage.getItem(`venule:${box.name}`)) ?? box.checked;
  box.addEventListener("change", () => sessionStorage.setItem(`venule:${box.name}`, box.checked));
}
reviewer.set(sessionStorage.getItem(NAME_KEY) ?? $("meta[name=reviewer]").content);
reviewer.onChange((name) => sessionStorage.setItem(NAME_KEY, name));

start({
  start: () => Promise.all([saving.start(), loadLists(), loadColumn("venule:next")]),
  loadEye,
  prepare,
});
