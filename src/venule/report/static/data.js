"use strict";
// The results, loaded a column or a page of rows at a time from the scripts that sheet.py wrote.

const summary = JSON.parse($("#summary").textContent);
const columns = new Map(summary.columns.map((column) => [column.name, column]));
const NO_PLACE = 255;

function deliver(data) {
  document.currentScript.delivered = data;
}

/** What a script delivers, or undefined if it is missing. */
function load(src) {
  return new Promise((resolve) => {
    const finish = ({ target }) => {
      target.remove();
      resolve(target.delivered);
    };
    document.head.append(el("script", { src, onload: finish, onerror: finish }));
  });
}

/** Part of the results. Whatever waits for a missing part is never drawn, and the reader is told. */
async function loadPart(name) {
  const part = await load(`${summary.data}/${name}.js`);
  if (part !== undefined) return part;
  warn("Part of this report is missing. If it was rebuilt, reload this page.");
  return new Promise(() => {});
}

function unpack(text, ArrayType) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return new ArrayType(bytes.buffer);
}

/** A function that remembers its latest results. */
function remembering(most, compute) {
  const known = new Map();
  return (key) => {
    const result = known.get(key) ?? compute(key);
    known.delete(key);
    known.set(key, result);
    if (known.size > most) known.delete(known.keys().next().value);
    return result;
  };
}

/** A whole column: {values} for numbers, {levels, codes} for text, and `at(row)` for both. */
const loadColumn = remembering(32, async (name) => {
  const column = columns.get(name);
  if (!column) return { levels: [""], codes: new Int32Array(summary.size), at: () => "" };
  if (column.kind !== "text") {
    const text = await loadPart(`numbers/${column.index}`);
    const values = unpack(text, Float32Array);
    return { values, at: (row) => values[row] };
  }
  const content = await loadPart(`texts/${column.index}`);
  const [levels, codes] = [content.levels, unpack(content.codes, Int32Array)];
  return { levels, codes, at: (row) => levels[codes[row]] };
});

const loadPage = remembering(16, async (page) => {
  const { numbers, places, texts } = await loadPart(`rows/${page}`);
  return { numbers: unpack(numbers, Float32Array), places: unpack(places, Uint8Array), texts };
});

/** One whole row: `value(name)`, and `place(name)`, its percentile in the cohort or null. */
async function loadRow(row) {
  const { numbers, places, texts } = await loadPage(Math.floor(row / summary.page_rows));
  const line = row % summary.page_rows;
  const cell = (name) => line * (numbers.length / texts[0].length) + columns.get(name).index;
  return {
    value(name) {
      if (!columns.has(name)) return "";
      const { kind, index } = columns.get(name);
      return kind === "text" ? texts[index][line] : numbers[cell(name)];
    },
    place: (name) => (places[cell(name)] === NO_PLACE ? null : places[cell(name)]),
  };
}

/** The few columns that every card needs. They are there once `ready` has resolved. */
const core = {};
const ready = Promise.all(
  Object.entries({
    image: "image", status: "status", grade: "quality_grade", reason: "reason",
    excluded: "excluded", note: "reviewer_note", key: "venule:key",
  }).map(async ([short, name]) => (core[short] = await loadColumn(name))),
);

/** Names are distinct and never blank, so the nth name is the nth row's. -1 if there is none. */
const rowOf = (name) => Math.max(core.image.levels.indexOf(name), 0) - 1;

function assetPath(row, suffix) {
  const key = core.key.at(row);
  return key ? `photos/${key.slice(0, 2)}/${key}${suffix}` : null;
}
