"use strict";
// The address holds the view, its filters and the open photograph, so reload and Back just work.

const route = {
  get params() {
    return new URLSearchParams(location.hash.slice(1));
  },

  /** An address with the given parameters, on top of `base`. A null or empty one is left out. */
  link(changes, base = new URLSearchParams()) {
    for (const [name, value] of Object.entries(changes)) {
      if (value == null || value === "") base.delete(name);
      else base.set(name, value);
    }
    return `#${base}`;
  },

  with(changes) {
    return this.link(changes, this.params);
  },

  go(changes) {
    location.hash = this.with(changes);
  },

  /** Change the address without a step in the history, and without drawing anything. */
  note(changes) {
    history.replaceState(null, "", this.with(changes));
  },
};
