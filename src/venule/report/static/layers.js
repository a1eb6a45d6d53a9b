"use strict";
// What is drawn on a photograph, from the file that assets.py wrote, and the switches for it.

const layers = (() => {
  const switches = [...document.querySelectorAll("#layers input")];
  const group = (layer, ...parts) => svg("g", { "data-layer": layer }, parts);
  /** Something that keeps its size on screen, placed at a point of the photograph. */
  const pinned = ([x, y], ...parts) =>
    svg("g", { transform: `translate(${x} ${y})` }, svg("g", { class: "pinned" }, parts));

  function vessels({ vessels: paths, frame: [left, top, window, side] }) {
    const scale = window / side;
    const transform = `translate(${left - 0.5} ${top - 0.5})scale(${scale})translate(.5 .5)`;
    const shape = (kind) => paths[kind] && svg("path", { class: `vessel ${kind}`, d: paths[kind], transform });
    // A crossing belongs to both trees, so it shows with either.
    return [
      group("veins", shape("vein"), shape("crossing")),
      group("arteries", shape("artery"), shape("crossing")),
      shape("unknown") && group("unknown", shape("unknown")),
    ];
  }

  function disc({ disc: [cx, cy, r], outline }) {
    const ring = (radii, kind) => svg("circle", { class: kind, cx, cy, r: radii * r });
    return [
      group("zones", svg("circle", { class: "band", cx, cy, r: 2.5 * r, "stroke-width": r }),
        ring(2, "zone"), ring(3, "zone"), ring(5, "zone outer")),
      group("disc", outline ? svg("polygon", { class: "mark", points: outline.join(" ") }) : ring(1, "mark")),
    ];
  }

  const fovea = (xy) => group("fovea",
    pinned(xy, svg("path", { class: "mark", d: "M5 0h9M-5 0h-9M0 5v9M0-5v-9" })));

  /** Each trunk, with its width beyond its outer end; a label that would collide moves outward. */
  function trunks({ trunks: found, disc: [cx, cy], frame }, micronsPerPx) {
    const [labelWidth, labelHeight] = [0.062 * frame[2], 0.026 * frame[2]];
    const taken = [];
    const labels = found.map(({ kind, width_px: width, xy }) => {
      const distance = ([x, y]) => Math.hypot(x - cx, y - cy);
      const end = distance(xy[0]) > distance(xy.at(-1)) ? xy[0] : xy.at(-1);
      const along = (step) => [end[0] + step * (end[0] - cx) / distance(end), end[1] + step * (end[1] - cy) / distance(end)];
      const fits = ([x, y]) => x > frame[0] + labelWidth / 2 && x < frame[0] + frame[2] - labelWidth / 2 &&
        taken.every(([u, v]) => Math.abs(u - x) > labelWidth || Math.abs(v - y) > labelHeight);
      const at = [1, 2, 3, 4, -3, -4, -5].map((step) => along(step * labelHeight)).find(fits) ?? end;
      taken.push(at);
      const words = micronsPerPx ? `${Math.round(width * micronsPerPx)} µm` : `${width.toFixed(1)} px`;
      return [svg("path", { class: "leader", d: `M${end}L${at}` }),
        pinned(at, svg("rect", { class: `tag ${kind}`, x: -25, y: -9, width: 50, height: 18, rx: 4 }),
          svg("text", { y: 4 }, words))];
    });
    return group("trunks",
      found.map(({ kind, xy }) => ["casing", kind].map((part) =>
        svg("polyline", { class: `trunk ${part}`, points: xy.join(" ") }))),
      labels.map(([leader]) => leader), labels.map(([, tag]) => tag));
  }

  const forks = (points) => group("bifurcations", points.map(({ kind, x, y }) =>
    pinned([x, y], svg("circle", { class: `fork ${kind}`, r: 4 }))));

  function draw(src, data, micronsPerPx) {
    const [left, top, side] = data.frame;
    const parts = [
      svg("image", { href: src, x: left - 0.5, y: top - 0.5, width: side, height: side }),
      data.vessels && vessels(data),
      data.disc && disc(data),
      data.fovea && fovea(data.fovea),
      data.bifurcations?.length && forks(data.bifurcations),
      data.disc && data.trunks?.length && trunks(data, micronsPerPx),
    ];
    return parts.flat().filter(Boolean);
  }

  /** Switch the stage's layers as the boxes say, and offer only those that it has. */
  function apply() {
    const node = $("#stage");
    for (const box of switches) {
      const layer = node.querySelector(`[data-layer=${box.name}]`);
      layer?.classList.toggle("off", !box.checked);
      if (box.dataset.view) node.classList.toggle(box.name, box.checked);
      box.parentElement.hidden = box.dataset.view
        ? !node.querySelector(box.dataset.view) : !layer;
    }
    $("#layers").hidden = !node.firstChild;
  }

  $("#layers").onchange = apply;

  return { draw, apply, switchFor: (key) => switches.find((box) => box.dataset.key === key) };
})();
