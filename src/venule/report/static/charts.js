// Histograms, left against right, and the persistence diagram, as SVG.

import { svg } from "report/dom.js";
import { figure, plural } from "report/wording.js";

const linear = ([low, high], [from, to]) => (value) =>
  from + ((value - low) / (high - low)) * (to - from);

function ticks([low, high], most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => (high - low) / each <= most);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 },
    (_, i) => Number(((first + i) * step).toPrecision(8)));
}

/** A chart is one stop for Tab, and the arrows move among its links. */
function chart(width, height, label, ...parts) {
  const node = svg("svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": label }, parts);
  const links = [...node.querySelectorAll("a")];
  links.forEach((link, i) => link.setAttribute("tabindex", i ? -1 : 0));
  node.onkeydown = (event) => {
    const move = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!move) return;
    event.preventDefault();
    links[links.indexOf(event.target) + move]?.focus();
  };
  return node;
}

/** `link(low, high)` gives a bar's address; an end bar is open on its outer side. */
export function histogram({ edges, counts, quartiles, extremes }, label, link) {
  const [width, base] = [220, 92];
  const span = [edges[0], edges.at(-1)];
  const x = linear(span, [10, width - 10]);
  const y = linear([0, Math.max(...counts)], [0, base - 8]);
  const bars = counts.map((count, i) => {
    const [first, last] = [i === 0, i === counts.length - 1];
    const low = first ? Math.min(edges[i], extremes[0]) : edges[i];
    const high = last ? Math.max(edges[i + 1], extremes[1]) : edges[i + 1];
    const across = { x: x(edges[i]) + 0.5, width: x(edges[i + 1]) - x(edges[i]) - 1 };
    const kind = low < edges[i] || high > edges[i + 1] ? "bar beyond" : "bar";
    const height = Math.max(y(count), 2);
    return count > 0 && svg("a", { href: link(first ? null : low, last ? null : high) },
      svg("title", {}, `${figure(low)} to ${figure(high)}: ${plural(count, "photograph")}`),
      svg("rect", { ...across, class: "reach", y: 0, height: base }),
      svg("rect", { ...across, class: kind, y: base - height, height, rx: 1 }));
  });
  return chart(width, base + 20, label, bars,
    svg("path", { class: "axis", d: `M10 ${base + 0.5}H${width - 10}` }),
    svg("path", { class: "median", d: `M${x(quartiles[1])} 0V${base}` }),
    ticks(span, 5).map((tick) => [
      svg("path", { class: "axis", d: `M${x(tick)} ${base}v4` }),
      svg("text", { x: x(tick), y: base + 16 }, String(tick)),
    ]));
}

/** Two equal axes and their diagonal. `marks(x, y)` draws on them. */
function squarePlot(span, [xTitle, yTitle], label, marks) {
  const [left, right, top, bottom] = [48, 214, 6, 172];
  const [x, y] = [linear(span, [left, right]), linear(span, [bottom, top])];
  return chart(220, 208, label,
    ticks(span, 5).map((tick) => [
      svg("path", { class: "grid", d: `M${x(tick)} ${top}V${bottom}M${left} ${y(tick)}H${right}` }),
      svg("text", { x: x(tick), y: bottom + 14 }, String(tick)),
      svg("text", { class: "end", x: left - 5, y: y(tick) + 3.5 }, String(tick)),
    ]),
    svg("path", { class: "axis", d: `M${left} ${top}V${bottom}H${right}M${left} ${bottom}L${right} ${top}` }),
    svg("text", { x: (left + right) / 2, y: bottom + 31 }, xTitle),
    svg("text", { transform: `translate(11 ${(top + bottom) / 2})rotate(-90)` }, yTitle),
    marks(x, y));
}

/** `link(i)` gives the ith pair's address. */
export function eyesPlot(points, label, link) {
  const [low, high] = [Math.min(...points.flat()), Math.max(...points.flat())];
  const margin = 0.06 * (high - low || Math.abs(high) || 1);
  const r = points.length > 200 ? 2 : 3;
  return squarePlot([low - margin, high + margin], ["Right eye", "Left eye"], label, (x, y) =>
    points.map(([right, left], i) =>
      svg("a", { href: link(i) }, svg("title", {}, `Right ${figure(right)}, left ${figure(left)}`),
        svg("circle", { class: "point", cx: x(right), cy: y(left), r }))));
}

/** Dots for H0 and crosses for H1, so that colour is not all that tells them apart. */
export function persistencePlot({ h0, h1 }) {
  const label = "Persistence diagram";
  const top = Math.max(16, ...h0.flat(), ...h1.flat()) * 1.04;
  return squarePlot([0, top], ["Birth (grey level)", "Death"], label, (x, y) => [
    svg("path", { class: "h1", d: h1.map(([b, d]) => `M${x(b) - 2} ${y(d)}h4m-2-2v4`).join("") }),
    svg("path", { class: "h0", d: h0.map(([b, d]) => `M${x(b)} ${y(d)}h0`).join("") }),
  ]);
}
