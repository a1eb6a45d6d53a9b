"use strict";
// One photograph at a time: stepping through a list, the verdict, and the keys.

const viewer = (() => {
  const PAN_PX = 80;
  const dialog = $("#viewer");
  const note = $("#note");
  // The list stays as it was when the viewer opened, so that a verdict never moves the place in it.
  let [rows, position] = [[], 0];

  const loadPhotograph = remembering(6, async (row) => {
    const src = assetPath(row, ".jpg");
    const [values, data] = await Promise.all([
      loadRow(row),
      src && load(assetPath(row, ".js")),
      src && el("img", { src }).decode().catch(() => null), // so that it shows with its layers
    ]);
    return { src, values, data };
  });

  async function show(to) {
    position = to;
    const row = rows[to];
    $("#title").replaceChildren(fileName(core.image.at(row)));
    $("#standing").replaceChildren(statusBadge(row));
    $("#position").textContent = `${whole(to + 1)} of ${whole(rows.length)}`;
    $("#previous").ariaDisabled = to === 0;
    $("#next").ariaDisabled = to === rows.length - 1;
    note.value = verdicts.of(row).note;
    showVerdict();

    dialog.ariaBusy = true;
    const { src, values, data } = await loadPhotograph(row);
    if (row !== rows[position]) return;
    // The scale as it was applied, with any correction for the eye's length.
    const scaleOf = (kind) => values.value(`${kind}_calibre_um`) / values.value(`${kind}_calibre_px`);
    const micronsPerPx = scaleOf("artery") || scaleOf("vein");
    stage.show(data?.frame ?? [0, 0, 1], data ? layers.draw(src, data, micronsPerPx) : []);
    layers.apply();
    $("#no-picture").hidden = Boolean(data);
    $("#no-picture").textContent = core.status.at(row) === "failed"
      ? "This file could not be analysed, so it has no picture here."
      : "No picture was stored. Running the analysis again, with its report on, adds it.";
    details.show(values, data);
    dialog.ariaBusy = false;
    if (to + 1 < rows.length) loadPhotograph(rows[to + 1]);
  }

  function step(by) {
    const to = position + by;
    if (to < 0 || to >= rows.length) return;
    route.note({ photo: core.image.at(rows[to]) });
    show(to);
  }

  function showVerdict() {
    if (!rows.length) return;
    const verdict = verdicts.of(rows[position]);
    $("#exclude").ariaPressed = verdict.excluded;
    $("#exclude span").textContent = verdict.excluded ? "Excluded" : "Exclude";
    dialog.classList.toggle("excluded", verdict.excluded);
    if (document.activeElement !== note) note.value = verdict.note;
  }

  function open(list, row) {
    rows = list.includes(row) ? list : [row];
    if (!dialog.open) {
      dialog.showModal();
      dialog.focus();
    }
    return show(rows.indexOf(row));
  }

  /** Go back to the list, at the page that holds the last photograph seen. */
  function leave() {
    const page = gallery.pageOf(position);
    const inGallery = route.params.get("view") === "gallery";
    route.go({ photo: null, page: page > 1 && inGallery ? page : null, ...(!inGallery && { look: null }) });
  }

  /** Close, and give the row that was on show. */
  function close() {
    if (!dialog.open) return null;
    dialog.close();
    return rows[position];
  }

  const toggle = () => verdicts.toggle(rows[position]);
  const KEYS = new Map(Object.entries({
    arrowright: () => step(1), j: () => step(1), arrowleft: () => step(-1), k: () => step(-1),
    "shift+arrowright": () => stage.pan(PAN_PX, 0), "shift+arrowleft": () => stage.pan(-PAN_PX, 0),
    "shift+arrowdown": () => stage.pan(0, PAN_PX), "shift+arrowup": () => stage.pan(0, -PAN_PX),
    "+": () => stage.zoom(1.5), "=": () => stage.zoom(1.5), "-": () => stage.zoom(1 / 1.5),
    0: () => stage.zoom(0),
    x: (event) => event.repeat || toggle(),
    n: () => note.focus(),
    "?": () => $("#keys").togglePopover(),
    escape: () => ($("#keys").matches(":popover-open") ? $("#keys").hidePopover() : leave()),
  }));

  addEventListener("keydown", (event) => {
    if (!dialog.open || event.isComposing) return;
    const key = event.key.toLowerCase();
    let action = (event.shiftKey && KEYS.get(`shift+${key}`)) || KEYS.get(key);
    if (layers.switchFor(key)) action = () => layers.switchFor(key).click();
    if (spokenFor(event)) {
      action = ["enter", "escape"].includes(key) && (() => $("#exclude").focus());
    }
    if (!action) return;
    event.preventDefault();
    action(event);
  });
  dialog.oncancel = (event) => {
    event.preventDefault();
    leave();
  };
  note.oninput = () => verdicts.change(rows[position], { note: note.value.trim() });
  $("#exclude").onclick = toggle;
  $("#previous").onclick = () => step(-1);
  $("#next").onclick = () => step(1);
  $("#leave").onclick = leave;
  verdicts.onChange(showVerdict);

  return { open, close };
})();
