"use strict";
// Building elements and wording numbers. Users' text only ever becomes text nodes.

const $ = (selector) => document.querySelector(selector);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value === true) node.setAttribute(name, "");
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const whole = (count) => count.toLocaleString("en-US");
const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A measure to four significant digits, or three decimals if it is a plain fraction. */
function figure(value) {
  const size = Math.abs(value);
  if (Number.isNaN(value)) return "–";
  if (size >= 1000 || value === 0) return whole(Math.round(value));
  return value.toPrecision(size < 1 ? 3 : 4);
}

function quantity(value, column) {
  if (Number.isNaN(value)) return "–";
  const digits = column.kind === "int" ? whole(value) : figure(value);
  return column.unit === "°" ? `${digits}°` : `${digits} ${column.unit}`.trim();
}

const heading = (column) => (column.unit ? `${column.title} (${column.unit})` : column.title);

/** Whether a key press is meant for a field, or is one of the browser's own shortcuts. */
const spokenFor = (event) =>
  event.ctrlKey || event.metaKey || event.altKey ||
  event.target.matches("textarea, select, input:not([type=checkbox])");

/** Tell the reader of a fault, above whatever is on screen. */
function warn(message) {
  const alert = $("#alert");
  alert.firstElementChild.textContent = message;
  alert.hidePopover();
  alert.showPopover();
}
