// What a key press means, whatever the keyboard's alphabet.

/** Such as "x", "shift+arrowleft" or "ctrl+z". A letter of another alphabet goes by its place. */
export function keyName(event) {
  const place = /^Key([A-Z])$/.exec(event.code);
  const key = (place && /^[^\0-\x7f]$/u.test(event.key) ? place[1] : event.key).toLowerCase();
  const held = [
    (event.ctrlKey || event.metaKey) && "ctrl", event.altKey && "alt",
    event.shiftKey && /^[a-z]/.test(key) && "shift", // a sign such as ? has its shift in it
  ];
  return [...held.filter(Boolean), key].join("+");
}

export const isTyping = (event) =>
  event.target.matches("textarea, select, input:not([type=checkbox])");

/** An action that a held key does not repeat. */
export const once = (action) => (event) => event?.repeat || action();
