"use strict";
// The chosen rows as cards, a page at a time.

const gallery = (() => {
  const PAGE_CARDS = 96;
  const grid = $("#cards");

  /** What a card says: the column sorted by, else why it is listed, else its reason. */
  async function captions(params) {
    const sort = columns.get(params.get("sort"));
    if (sort && sort.name !== "reason") {
      const { at } = await loadColumn(sort.name);
      return (row) => `${sort.title} ${sort.kind === "text" ? at(row) || "–" : quantity(at(row), sort)}`;
    }
    if (params.has("look")) return (await loadColumn(`venule:${params.get("look")}:why`)).at;
    const aboutReasons = sort || [...params.keys()].some((each) => each.startsWith("blank:"));
    return (row) => (core.status.at(row) === "ok" && !aboutReasons ? "" : core.reason.at(row));
  }

  function show(rows, caption) {
    const pages = Math.max(1, Math.ceil(rows.length / PAGE_CARDS));
    const page = clamp(parseInt(route.params.get("page")) || 1, 1, pages);
    const shown = rows.slice((page - 1) * PAGE_CARDS, page * PAGE_CARDS);
    const link = (row) => route.with({ photo: core.image.at(row) });
    grid.replaceChildren(...shown.map((row) => card(row, caption(row), link(row))));
    $("#found").textContent = rows.length === summary.size
      ? plural(rows.length, "photograph") : `${whole(rows.length)} of ${whole(summary.size)}`;
    $("#nothing").hidden = rows.length > 0;
    const step = (to, words) => el("a", {
      class: "button", href: to >= 1 && to <= pages && to !== page && route.with({ page: to }),
    }, words);
    $("#pager").hidden = pages === 1;
    $("#pager").replaceChildren(step(1, "First"), step(page - 1, "Previous"),
      el("span", {}, `Page ${whole(page)} of ${whole(pages)}`),
      step(page + 1, "Next"), step(pages, "Last"));
  }

  grid.addEventListener("keydown", (event) => {
    if (spokenFor(event)) return;
    const cards = [...grid.children];
    const across = cards.filter((each) => each.offsetTop === cards[0].offsetTop).length;
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across }[event.key];
    if (move) cards[cards.indexOf(event.target) + move]?.focus();
    else if (event.key.toLowerCase() !== "x") return;
    else if (!event.repeat) verdicts.toggle(Number(event.target.dataset.row));
    event.preventDefault();
  });

  $("#show-vessels")?.addEventListener("change", ({ target }) =>
    grid.classList.toggle("vessels", target.checked));

  return { captions, show, pageOf: (position) => Math.floor(position / PAGE_CARDS) + 1 };
})();
