// Numbers in words.

export const whole = (count) => count.toLocaleString("en-US");
export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A measure to four significant digits, or three if it is a plain fraction. */
export function figure(value) {
  const size = Math.abs(value);
  if (Number.isNaN(value)) return "–";
  if (size >= 1000 || value === 0) return whole(Math.round(value));
  return value.toPrecision(size < 1 ? 3 : 4);
}

export const digits = (value, column) =>
  column.kind === "int" && !Number.isNaN(value) ? whole(value) : figure(value);

export function quantity(value, column) {
  if (column.kind === "text") return value || "–";
  if (Number.isNaN(value)) return "–";
  return `${digits(value, column)}${column.unit === "°" ? "" : " "}${column.unit}`.trim();
}

export const heading = (column) => (column.unit ? `${column.title} (${column.unit})` : column.title);

export function ordinal(number) {
  const endings = { one: "st", two: "nd", few: "rd", other: "th" };
  return number + endings[new Intl.PluralRules("en", { type: "ordinal" }).select(number)];
}
