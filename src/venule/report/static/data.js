// The results, loaded a column or a page of rows at a time from the scripts that parts.py wrote.

import { $, el, warn } from "report/dom.js";

export const summary = JSON.parse($("#summary").textContent);
export const columns = new Map(summary.columns.map((column) => [column.name, column]));

const ARRAYS = { u1: Uint8Array, u2: Uint16Array, u4: Uint32Array, f4: Float32Array, f8: Float64Array };

// The page's one global: a script of data can reach it in no other way.
window.deliver = (data) => (document.currentScript.delivered = data);

/** What a script delivers, or undefined if it is missing. */
export function load(src) {
  return new Promise((resolve) => {
    const finish = ({ target }) => {
      target.remove();
      resolve(target.delivered);
    };
    document.head.append(el("script", { src, onload: finish, onerror: finish }));
  });
}

/** Say that the folder holds other results than this page. A listener may reload it instead. */
export function outdated(detail) {
  if (dispatchEvent(new CustomEvent("outdated", { detail, cancelable: true }))) {
    warn("This report has been rebuilt, or part of it is missing. Reload this page.");
  }
}

/** Part of the results. Whatever waits for a missing part is never drawn. */
export async function loadPart(name) {
  const part = await load(`${summary.build}/${name}.js`);
  if (part !== undefined) return part;
  outdated(summary.build);
  return new Promise(() => {});
}

function bytesOf(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

const unpack = ([type, text]) => new ARRAYS[type]((Uint8Array.fromBase64 ?? bytesOf)(text).buffer);

/** A column of text. Its distinct values are cut apart only if all of them are asked for. */
function textColumn({ text, lengths, codes: packedCodes, numbers }) {
  const [codes, ends] = [unpack(packedCodes), new Uint32Array(unpack(lengths))];
  for (let code = 1; code < ends.length; code++) ends[code] += ends[code - 1];
  const level = (code) => (code ? text.slice(ends[code - 1], ends[code]) : "");
  const byCode = numbers && unpack(numbers);
  let levels = null;
  return {
    codes,
    values: byCode && Float64Array.from(codes, (code) => byCode[code]),
    at: (row) => level(codes[row]),
    get levels() {
      return (levels ??= Array.from(ends, (_, code) => level(code)));
    },
    /** The code of a text, or -1. */
    codeOf(wanted) {
      for (let code = 1; code < ends.length; code++) {
        if (ends[code] - ends[code - 1] === wanted.length && text.endsWith(wanted, ends[code])) return code;
      }
      return -1;
    },
  };
}

/** A function that remembers its latest results. */
export function remembering(most, compute) {
  const known = new Map();
  return (key) => {
    const result = known.get(key) ?? compute(key);
    known.delete(key);
    known.set(key, result);
    if (known.size > most) known.delete(known.keys().next().value);
    return result;
  };
}

/**
 * A whole column, with `at(row)`. Numbers have `values`. Text has `levels`, of which the first is
 * blank, and `codes`; and `values` too where Python read it as numbers, or knows its order.
 */
export const loadColumn = remembering(32, async (name) => {
  const column = columns.get(name);
  if (!column) return { levels: [""], codes: new Uint8Array(summary.size), at: () => "" };
  if (column.kind !== "text") {
    const values = unpack(await loadPart(`numbers/${column.index}`));
    return { values, at: (row) => values[row] };
  }
  return textColumn(await loadPart(`texts/${column.index}`));
});

const loadPage = remembering(16, async (page) => {
  const { numbers, texts } = await loadPart(`rows/${page}`);
  return { numbers: unpack(numbers), texts };
});

/** One whole row, as a function from a column's name to its value. */
export async function loadRow(row) {
  const { numbers, texts } = await loadPage(Math.floor(row / summary.page_rows));
  const line = row % summary.page_rows;
  const across = numbers.length / texts[0].codes.length;
  return (name) => {
    if (!columns.has(name)) return "";
    const { kind, index } = columns.get(name);
    return kind === "text" ? texts[index].levels[texts[index].codes[line]] : numbers[line * across + index];
  };
}

/** The few columns that every card needs. They are there once `ready` has resolved. */
export const core = {};
const percentiles = {};
export const ready = Promise.all([
  ...Object.entries({
    image: "image", status: "status", corrected: "corrected", excluded: "excluded",
    note: "reviewer_note", standing: "venule:standing", key: "venule:key",
    photograph: "venule:photograph", verdictTimes: "venule:verdict_times",
  }).map(async ([short, name]) => (core[short] = await loadColumn(name))),
  loadPart("percentiles").then((part) => Object.assign(percentiles, part)),
]);

/** The share of the cohort below a value, in %, with ties counting half. Null if it has none. */
export function percentile(column, value) {
  const packed = percentiles[column.index];
  if (!packed || Number.isNaN(value)) return null;
  const steps = unpack(packed);
  return Math.round(steps.reduce((sum, step) => sum + (1 + Math.sign(Math.fround(value) - step)) / 2, 0));
}

/** A function from a value to the first row that has it in a column of text, or to -1. */
export function finder({ levels, codes }) {
  const rows = new Map();
  for (let row = codes.length - 1; row >= 0; row--) rows.set(levels[codes[row]], row);
  return (text) => rows.get(text) ?? -1;
}

/** -1 if no photograph has that name. */
export const rowOf = (name) => core.image.codes.indexOf(core.image.codeOf(name));

export function assetPath(row, suffix) {
  const key = core.key.at(row);
  return key ? `photos/${key.slice(0, 2)}/${key}${suffix}` : null;
}
