// The address holds the view, its filters and the open photograph, so reload and Back just work.

export const params = () => new URLSearchParams(location.hash.slice(1));

/** An address with the given parameters, on top of `base`. A null or empty one is left out. */
export function link(changes, base = new URLSearchParams()) {
  for (const [name, value] of Object.entries(changes)) {
    if (value == null || value === "") base.delete(name);
    else base.set(name, value);
  }
  return `#${base}`;
}

/** The present address, changed. */
export const linkWith = (changes) => link(changes, params());

export function go(changes) {
  location.hash = linkWith(changes);
}

/** As `go`, but without a step in the history. */
export const replace = (changes) => location.replace(linkWith(changes));

/** As `replace`, but without drawing anything. */
export const note = (changes) => history.replaceState(null, "", linkWith(changes));
