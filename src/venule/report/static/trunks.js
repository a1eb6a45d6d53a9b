// The vessels that went into CRAE and CRVE, each with a tag that gives its width.

import { svg } from "report/dom.js";
import { pinned, screenPx } from "report/stage.js";
import { clamp } from "report/wording.js";

const [TAG_WIDTH, TAG_HEIGHT] = [48, 17]; // on screen
const OFFSETS = [1, 1.7, 2.5, 3.4].flatMap((far) => Array.from({ length: 16 }, (_, i) =>
  [far * 34 * Math.cos((i * Math.PI) / 8), far * 22 * Math.sin((i * Math.PI) / 8)]));

/** For each anchor, the nearest offset at which a tag hides no other, no trunk and no disc. */
function placeTags(anchors, { trunks: found, disc: [cx, cy, radius], frame: [left, top, side] }) {
  const unit = screenPx();
  const [reachX, reachY] = [(TAG_WIDTH / 2 + 2) * unit, (TAG_HEIGHT / 2 + 2) * unit];
  const points = found.flatMap(({ xy }) => xy);
  const taken = [];
  return anchors.map(([ax, ay]) => {
    const spots = OFFSETS.map(([dx, dy]) => [ax + dx * unit, ay + dy * unit]);
    const costs = spots.map(([x, y]) => {
      const within = (times) => ([u, v]) =>
        Math.abs(u - x) < times * reachX && Math.abs(v - y) < times * reachY;
      const cut = x !== clamp(x, left + reachX, left + side - reachX) ||
        y !== clamp(y, top + reachY, top + side - reachY);
      const fromDisc = Math.hypot(x - cx, y - cy);
      return 1000 * (cut + taken.some(within(2))) + 80 * points.some(within(1)) +
        80 * (fromDisc < radius + reachX) + (Math.hypot(x - ax, y - ay) - 0.5 * fromDisc) / unit;
    });
    const best = costs.indexOf(Math.min(...costs));
    taken.push(spots[best]);
    return OFFSETS[best];
  });
}

export function drawTrunks(data, micronsPerPx) {
  const anchors = data.trunks.map(({ xy }) => xy[Math.floor(0.7 * xy.length)]);
  const offsets = placeTags(anchors, data);
  const lines = data.trunks.map(({ kind, xy }) => ["casing", kind].map((part) =>
    svg("polyline", { class: `trunk ${part}`, points: xy.join(" ") })));
  const leaders = anchors.map((anchor, i) =>
    pinned(anchor, svg("path", { class: "leader", d: `M0 0L${offsets[i]}` })));
  const tags = data.trunks.map(({ kind, width_px: width }, i) => {
    const [x, y] = offsets[i];
    const box = { x: x - TAG_WIDTH / 2, y: y - TAG_HEIGHT / 2, width: TAG_WIDTH, height: TAG_HEIGHT };
    return pinned(anchors[i], svg("rect", { class: `tag ${kind}`, rx: 4, ...box }),
      svg("text", { x, y: y + 4 },
        micronsPerPx ? `${Math.round(width * micronsPerPx)} µm` : `${width.toFixed(1)} px`));
  });
  return [lines, leaders, tags];
}
