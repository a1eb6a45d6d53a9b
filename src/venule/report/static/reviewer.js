// Who is reviewing. The name goes with every verdict and correction.

import { $, $$ } from "report/dom.js";

const dialog = $("#who");
const listeners = [];
let name = "";

export const current = () => name;
export const onChange = (listener) => listeners.push(listener);

export function set(to) {
  name = to;
  for (const button of $$(".reviewer")) button.textContent = name || "Your name";
}

/** Resolves to whether a name was given. */
export function ask() {
  const field = dialog.querySelector("input");
  field.value = name;
  dialog.returnValue = "";
  dialog.showModal();
  field.select();
  return new Promise((resolve) => (dialog.onclose = () => {
    if (dialog.returnValue !== "named") return resolve(false);
    set(field.value.trim());
    listeners.forEach((listener) => listener(name));
    resolve(true);
  }));
}

for (const button of $$(".reviewer")) button.onclick = ask;
