"use strict";
// What is drawn on a photograph, from the file that assets.py wrote, and the switches for it.

const layers = (() => {
  const switches = [...document.querySelectorAll("#layers input")];
  const group = (layer, ...parts) => svg("g", { "data-layer": layer }, parts);
  const { pinned } = stage;

  function vessels({ vessels: paths, steps_per_px: steps, frame: [left, top, across, side] }) {
    const transform =
      `translate(${left - 0.5} ${top - 0.5})scale(${across / side})translate(.5 .5)scale(${1 / steps})`;
    // A path runs through the centres of the outermost pixels; the stroke adds their outer halves.
    const shape = (kind) => paths[kind] &&
      svg("path", { class: `vessel ${kind}`, d: paths[kind], transform, "stroke-width": steps });
    // A crossing belongs to both trees, so it shows with either.
    return [
      group("veins", shape("vein"), shape("crossing")),
      group("arteries", shape("artery"), shape("crossing")),
      shape("unknown") && group("unknown", shape("unknown")),
    ];
  }

  function disc({ disc: [cx, cy, r], outline, frame: [left, , across] }) {
    const inward = cx < left + across / 2 ? 1 : -1;
    const letter = (radii, text) => pinned([cx + inward * radii * r, cy], svg("text", { y: 4 }, text));
    const ring = (radii, kind) => svg("circle", { class: kind, cx, cy, r: radii * r });
    return [
      group("zones", svg("circle", { class: "band", cx, cy, r: 2.5 * r, "stroke-width": r }),
        ring(2, "zone"), ring(3, "zone"), ring(5, "zone outer"), letter(2.5, "B"), letter(4, "C")),
      group("disc", outline ? svg("polygon", { class: "mark", points: outline.join(" ") }) : ring(1, "mark")),
    ];
  }

  const fovea = (xy) => group("fovea",
    pinned(xy, svg("path", { class: "mark", d: "M5 0h9M-5 0h-9M0 5v9M0-5v-9" })));

  const forks = (points) => group("bifurcations", points.map(({ x, y }) =>
    pinned([x, y], svg("circle", { class: "fork", r: 4.5 }))));

  function draw(src, data, micronsPerPx) {
    const [left, top, side] = data.frame;
    const parts = [
      svg("image", { href: src, x: left - 0.5, y: top - 0.5, width: side, height: side }),
      data.vessels && vessels(data),
      data.disc && disc(data),
      data.fovea && fovea(data.fovea),
      data.bifurcations?.length && forks(data.bifurcations),
      data.disc && data.trunks?.length && group("trunks", trunks.draw(data, micronsPerPx)),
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
