// Talking to the review's server.

import * as reviewer from "report/reviewer.js";

/** The server's own words for why it did not do something. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.overtaken = status === 409; // by another tab, reviewer or run
  }
}

export const SILENT = "The server does not answer, so nothing is being saved. Is venule review still running?";

export async function ask(action, body) {
  const response = await fetch(`api/${action}`, {
    method: "POST", keepalive: true, headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ reviewer: reviewer.current(), ...body }),
  }).catch(() => Promise.reject(new Error(SILENT)));
  if (response.ok) return response.json();
  throw new (response.status < 500 ? Refusal : Error)(await response.text(), response.status);
}

let queue = Promise.resolve();
let waiting = 0;

export const busy = () => waiting > 0;

/** Do something once all that was asked before it is done, so that quick keys keep their order. */
export function inTurn(work) {
  waiting++;
  const result = queue.then(work).finally(() => waiting--);
  queue = result.catch(() => {});
  return result;
}

addEventListener("beforeunload", (event) => waiting > 1 && event.preventDefault());
