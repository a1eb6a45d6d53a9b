"use strict";
// A reviewer's verdicts: those already in the results, overlaid by those made in this browser.

const verdicts = (() => {
  // All pages opened from disk may share one storage, so each key names its result folder.
  // A key for each photograph keeps two open tabs from overwriting each other.
  const prefix = `venule:1:${summary.review_id}:`;
  // The rule of venule.io.tables, whose reader takes the apostrophe off again.
  const FORMULA = /^(?![-+]\d*[.,]?\d+(?:[eE][-+]?\d+)?$)'*(?:[\t\r]|\s*[-=+@])/;
  const local = new Map(); // by row
  const listeners = [];

  const stored = (row) => ({ excluded: core.excluded.at(row) === "true", note: core.note.at(row) });
  const of = (row) => local.get(row) ?? stored(row);
  const same = (a, b) => a.excluded === b.excluded && a.note === b.note;
  const announce = () => listeners.forEach((listener) => listener());

  function withStorage(action) {
    try {
      action(localStorage);
    } catch {
      warn("This browser is not saving verdicts. Download them before you close this page.");
    }
  }

  function restore({ tidy }) {
    withStorage((storage) => {
      const keys = new Set(Object.keys(storage).filter((key) => key.startsWith(prefix)));
      local.clear();
      for (let row = 0; keys.size && row < summary.size; row++) {
        const key = prefix + core.image.at(row);
        if (!keys.delete(key)) continue;
        const verdict = JSON.parse(storage.getItem(key));
        // Once the results hold a verdict they speak for it, and a later CSV may change it.
        if (tidy && same(verdict, stored(row))) storage.removeItem(key);
        else local.set(row, verdict);
      }
    });
    announce();
  }

  function change(row, changes) {
    const verdict = { ...of(row), ...changes };
    local.set(row, verdict);
    withStorage((storage) => storage.setItem(prefix + core.image.at(row), JSON.stringify(verdict)));
    announce();
  }

  /** The rows that have a verdict, or had one that was taken back. */
  function judged() {
    const yes = core.excluded.levels.indexOf("true");
    const rows = [];
    for (let row = 0; row < summary.size; row++) {
      if (core.excluded.codes[row] === yes || core.note.codes[row] || local.has(row)) rows.push(row);
    }
    return rows;
  }

  function download() {
    const cell = (text) => `"${FORMULA.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
    const lines = judged().map((row) =>
      `${cell(core.image.at(row))},${of(row).excluded},${cell(of(row).note)}\r\n`);
    const file = new Blob(["\ufeffimage,excluded,note\r\n", ...lines], { type: "text/csv" });
    el("a", { href: URL.createObjectURL(file), download: "verdicts.csv" }).click();
  }

  // Another tab changed a verdict. This one may show an older build, so it tidies nothing away.
  addEventListener("storage", (event) =>
    event.key?.startsWith(prefix) && ready.then(() => restore({ tidy: false })));

  return {
    of, change, restore, judged, download,
    toggle: (row) => change(row, { excluded: !of(row).excluded }),
    pending: () => [...local].filter(([row, verdict]) => !same(verdict, stored(row))).length,
    onChange: (listener) => listeners.push(listener),
  };
})();
