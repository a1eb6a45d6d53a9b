"""The overview, the gallery and the viewer, as a reader uses them."""

import shutil
from dataclasses import replace
from urllib.parse import urlencode

import pytest
from report_support import full_rows, kept, photograph_shown

import venule
from venule.columns import QUALITY_COLUMNS

expect = pytest.importorskip("playwright.sync_api").expect


def cards(page):
    return page.locator("#cards .name")


def test_the_overview_leads_to_the_rows_that_it_counts(build, visit):
    failed = {"image": "z.jpg", "status": "failed", "reason": "the file is empty"}
    page = visit(build(*full_rows(300), kept("y.jpg", avr=3), failed))
    expect(page.locator("h1")).to_have_text("302 photographs")
    expect(page.locator("#outcomes .count b")).to_have_text(["271", "30", "1"])
    expect(page.locator("#eyes figure").first).to_contain_text("120 pairs")
    expect(page.locator("#look-outlier .card").first).to_contain_text("Very high AVR: 3")

    bars = page.locator("#distributions figure").first.locator("svg a")
    for bar in (bars.first, bars.nth(6), bars.last):
        count = bar.text_content().split(": ")[1].split()[0]
        bar.click()
        expect(page.locator("#found")).to_have_text(f"{count} of 302")
        page.go_back()
    page.click("#outcome-failed li a")
    expect(cards(page)).to_have_text(["z.jpg"])


def test_the_gallery_sorts_and_filters(build, visit):
    index = build(
        kept("a", avr=0.7, age="100", site="north"),
        kept("b", age="9", site="south", quality_grade="usable"),
        kept("c", avr=0.5, age="50,5", site="north"),
        kept("d", avr=0.9, status="rejected", quality_grade="reject"),
    )
    page = visit(index, "view=gallery")
    for control, choice, order in [
        ("#sort", "avr", "cadb"),
        ("#sort", "quality_grade", "dbac"),
        ("#sort", "age", "bcad"),
        ("[data-parameter='is:status']", "ok", "bca"),
        ("[data-parameter='is:quality_grade']", "good", "ca"),
    ]:
        page.select_option(control, choice)
        expect(cards(page)).to_have_text([*order])
    page.click("#order")
    expect(cards(page)).to_have_text([*"ac"])

    page.click("#clear")
    page.select_option("#filter-column", "site")
    page.select_option("[name='is:site']", "north")
    page.click("text=Apply")
    expect(cards(page)).to_have_text([*"ac"])
    page.select_option("#filter-column", "avr")
    page.fill("[name='from:avr']", "0.7")
    page.keyboard.press("Enter")
    expect(cards(page)).to_have_text(["a"])
    page.reload()
    page.click(".chip:has-text('site')")
    expect(cards(page)).to_have_text([*"ad"])


def test_keys_step_through_the_list_and_each_row_keeps_its_numbers(build, visit):
    index = build(*(kept(f"{i:03}", avr=(i + 1) / 1000) for i in range(400)))
    page = visit(index, "view=gallery&sort=avr&order=down&page=2")
    page.locator("#cards .card").nth(52).focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    avr = page.locator("[data-column=avr] summary")
    expect(avr).to_have_text("AVR0.25163rd")
    for key in ("ArrowRight", "j", "ArrowLeft"):  # into the page of rows before
        page.keyboard.press(key)
    expect(avr).to_have_text("AVR0.25062nd")
    avr.click()
    expect(page.locator("[data-column=avr] p")).to_contain_text("CRAE over CRVE")
    page.keyboard.press("Escape")
    expect(page.locator("#cards .card:focus .name")).to_have_text("249")


PAINTED = """([selector, x, y]) => {
    const at = new DOMPoint(x, y).matrixTransform(document.getElementById("stage").getScreenCTM());
    return document.elementsFromPoint(at.x, at.y).some((each) => each.matches(selector));
}"""


def test_layers_lie_on_the_photographs_pixels_and_switch(build, visit, drawn):
    page = visit(build(drawn), "photo=eye.jpg")
    photograph_shown(page)
    # The artery along the x axis spans y from 733.5 to 745.5.
    edges = [page.evaluate(PAINTED, [".vessel.artery", 1250, y]) for y in (731, 736, 743, 748)]
    assert edges == [False, True, True, False]
    assert page.evaluate(PAINTED, [".vessel.vein", 800, 1200])
    tags = page.locator("[data-layer=trunks] text").all_text_contents()
    widths = sorted(float(tag.removesuffix(" px")) for tag in tags)
    assert widths == pytest.approx([12] * 6 + [18] * 6, abs=0.6)
    assert page.locator(".diagram path.h0").get_attribute("d")

    for key, layer in enumerate(("arteries", "veins", "disc", "fovea", "zones", "trunks"), 1):
        expect(page.locator(f"g[data-layer={layer}]")).to_be_visible()
        page.keyboard.press(str(key))
        expect(page.locator(f"g[data-layer={layer}]")).to_be_hidden()


def test_widths_use_the_scale_that_the_measures_used(build, visit, drawn):
    scaled = replace(drawn, facts=replace(drawn.facts, um_per_px=10, axial_length_mm=28.9))
    scaled = venule.with_corrections(scaled, drawn.corrections)  # 12 µm to the pixel
    page = visit(build(scaled), "photo=eye.jpg")
    photograph_shown(page)
    tags = page.locator("[data-layer=trunks] text").all_text_contents()
    widths = sorted(float(tag.removesuffix(" µm")) for tag in tags)
    assert widths == pytest.approx([144] * 6 + [216] * 6, abs=7)


def test_zoom_holds_the_spot_under_the_pointer_and_dragging_pans(build, visit, drawn):
    page = visit(build(drawn), "photo=eye.jpg")
    photograph_shown(page)
    spot = """([x, y]) => {
        const toScreen = document.getElementById("stage").getScreenCTM();
        const point = new DOMPoint(x, y).matrixTransform(toScreen.inverse());
        return [point.x, point.y];
    }"""
    before = page.evaluate(spot, [600, 350])
    page.mouse.move(600, 350)
    page.mouse.wheel(0, -550)
    expect(page.locator("#zoom-fit")).to_have_text("3.0×")
    assert page.evaluate(spot, [600, 350]) == pytest.approx(before, abs=0.5)
    page.mouse.down()
    page.mouse.move(500, 400)
    page.mouse.up()
    assert page.evaluate(spot, [500, 400]) == pytest.approx(before, abs=0.5)
    page.keyboard.press("0")
    assert page.evaluate(spot, [600, 350]) == pytest.approx(before, abs=0.5)


def test_users_text_stays_text_in_a_folder_that_was_zipped(build, visit, drawn, tmp_path):
    text = "</script><img src=x onerror=alert(1)> {{ 7*7 }} #%41&a=b+\"' \u2028眼.jpg"
    rejected = kept("b", status="rejected", reason=text) | {text: text, "__proto__": "007"}
    index = build(
        replace(drawn, name=text),
        rejected,
        manifest=(text, "__proto__"),
        record={text: text, "methods": text},
    )
    archive = shutil.make_archive(tmp_path / "sent", "zip", index.parent)
    shutil.rmtree(index.parents[1])
    shutil.unpack_archive(archive, tmp_path / "é #%20")

    page = visit(tmp_path / "é #%20" / "index.html")
    assert page.text_content(".methods") == page.text_content("#outcome-rejected li span") == text
    page.click("#to-gallery")
    page.locator("#cards .card").first.click()
    photograph_shown(page)
    assert page.text_content("#title") == text
    assert page.evaluate("document.querySelector('#cards img').decode()") is None
    expect(page.locator("#stage image")).to_be_visible()
    page.keyboard.press("j")
    expect(page.locator("#details")).to_contain_text("__proto__007")
    assert text * 2 in page.text_content("#details")
    page.goto(page.url.split("#view")[0] + "#" + urlencode({"view": "gallery", f"is:{text}": text}))
    expect(cards(page)).to_have_text(["b"])
    assert page.locator("img[src=x]").count() == 0


def test_quality_only_runs_and_rows_without_pictures(build, visit, retina_rgb):
    graded = venule.analyze(retina_rgb, name="eye.jpg", quality_only=True)
    failed = {"image": "f.jpg", "status": "failed", "reason": "the file is empty"}
    rows = graded, failed, kept("g.jpg", avr="the user's own")
    page = visit(build(*rows, columns=QUALITY_COLUMNS, manifest=["avr"]), "photo=eye.jpg")
    expect(page.locator("#distributions h3")).to_have_text(["Quality score"])
    expect(page.locator("#layers label:visible")).to_contain_text(["Red-free"])
    expect(page.locator(".diagram")).to_be_visible()
    page.keyboard.press("j")
    expect(page.locator("#details")).to_have_text("the file is empty")
    expect(page.locator("#stage image")).to_have_count(0)
    page.keyboard.press("j")
    expect(page.locator("#no-picture")).to_contain_text("No picture was stored")
    expect(page.locator("#details")).to_contain_text("avrthe user's own")


def test_an_empty_cohort_has_a_report(build, visit):
    expect(visit(build(), "view=gallery").locator("#found")).to_have_text("0 photographs")


def test_a_page_left_open_never_shows_a_later_builds_rows(build, visit):
    page = visit(build(kept("b", avr=0.5)), "view=gallery")
    index = build(kept("a", avr=0.9), kept("b", avr=0.5))
    page.click("#cards .card")
    expect(page.locator("#alert")).to_contain_text("Reload")
    assert len([*index.parent.glob("build-*")]) == 1
    page.reload()
    expect(page.locator("[data-column=avr] b")).to_have_text("0.500")
