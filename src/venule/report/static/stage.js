"use strict";
// Zooming and panning. The stage's units are the photograph's own pixels.

const stage = (() => {
  const MOST_ZOOM = 16;
  const node = $("#stage");
  const pointers = new Map();
  let bounds = { x: 0, y: 0, side: 1 };
  let view = { x: 0.5, y: 0.5, zoom: 1 }; // the centre, as shares of the bounds

  const screenSide = () => view.zoom * 0.98 * Math.min(node.clientWidth, node.clientHeight);

  function draw() {
    if (!screenSide()) return;
    const slack = 0.5 * (1 - 1 / view.zoom ** 2);
    for (const axis of "xy") view[axis] = clamp(view[axis], 0.5 - slack, 0.5 + slack);
    const unit = bounds.side / screenSide();
    const [width, height] = [node.clientWidth * unit, node.clientHeight * unit];
    const [x, y] = [bounds.x + view.x * bounds.side, bounds.y + view.y * bounds.side];
    node.setAttribute("viewBox", `${x - width / 2} ${y - height / 2} ${width} ${height}`);
    node.style.setProperty("--screen-px", unit); // keeps marks and labels one size on screen
    $("#zoom-fit").textContent = view.zoom > 1 ? `${view.zoom.toFixed(1)}×` : "Fit";
  }

  function pan(dx, dy) {
    view.x += dx / screenSide();
    view.y += dy / screenSide();
    draw();
  }

  /** Zoom about a pointer's place, which then stays over the same spot, or about the centre. */
  function zoom(factor, pointer) {
    const box = node.getBoundingClientRect();
    const dx = pointer ? pointer.clientX - box.x - box.width / 2 : 0;
    const dy = pointer ? pointer.clientY - box.y - box.height / 2 : 0;
    const before = view.zoom;
    view.zoom = clamp(before * factor, 1, MOST_ZOOM);
    pan(dx * (view.zoom / before - 1), dy * (view.zoom / before - 1));
  }

  function show([left, top, side], content) {
    bounds = { x: left - 0.5, y: top - 0.5, side };
    view = { x: 0.5, y: 0.5, zoom: 1 };
    node.replaceChildren(...content);
    draw();
  }

  node.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
  }, { passive: false });
  node.ondblclick = (event) => zoom(view.zoom > 1 ? 0 : 3, event);
  node.onpointerdown = (event) => {
    node.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  node.onlostpointercapture = (event) => pointers.delete(event.pointerId);
  node.onpointermove = (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    pointers.set(event.pointerId, event);
    const other = [...pointers.values()].find((each) => each !== event);
    const gap = (to) => Math.hypot(to.clientX - other.clientX, to.clientY - other.clientY) || 1;
    if (other) zoom(gap(event) / gap(before), other);
    else pan(before.clientX - event.clientX, before.clientY - event.clientY);
  };
  $("#zoom-in").onclick = () => zoom(1.5);
  $("#zoom-out").onclick = () => zoom(1 / 1.5);
  $("#zoom-fit").onclick = () => zoom(0);
  new ResizeObserver(draw).observe(node);

  /** Something that keeps its size on screen, placed at a point of the photograph. */
  const pinned = ([x, y], ...parts) =>
    svg("g", { transform: `translate(${x} ${y})` }, svg("g", { class: "pinned" }, parts));

  return { show, zoom, pan, pinned };
})();
