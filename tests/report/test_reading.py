"""What a reader may trip over: filters, bookmarks, keys, history, and words."""

from dataclasses import replace

import pytest
from report_support import full_rows, kept, photograph_shown

from venule import with_corrections
from venule.analysis import COLUMNS
from venule.cohort.results.rows import CORRECTION_COLUMNS
from venule.report import write_assets

expect = pytest.importorskip("playwright.sync_api").expect


def cards(page):
    return page.locator("#cards .name")


def test_other_reasons_opens_only_those(build, visit):
    causes = [*"aabbccddee", "f", "g"]
    rows = (kept(f"{i:02}", status="rejected", reason=cause) for i, cause in enumerate(causes))
    page = visit(build(*rows))
    page.click("text=other reasons")
    expect(cards(page)).to_have_text(["10", "11"])


def test_a_range_is_kept_and_odd_cells_stay_out_of_it(build, visit):
    ages = {"a": "1,200", "b": "61", "c": "#N/A", "d": ">89", "e": "7"}
    page = visit(
        build(*(kept(name, age=age) for name, age in ages.items())), "view=gallery&sort=age"
    )
    expect(cards(page)).to_have_text([*"ebacd"])
    for limit, value, left in (("from", "10", "ba"), ("to", "100", "b")):
        page.select_option("#filter-column", "age")
        expect(page.locator("#filter-form")).to_contain_text("In no range: >89")
        page.fill(f"[name='{limit}:age']", value)
        page.keyboard.press("Enter")
        expect(cards(page)).to_have_text([*left])


def test_a_bookmark_says_what_has_gone(build, visit):
    page = visit(build(kept("a")), "view=gallery&is:clinic=x&sort=height&photo=z")
    expect(page.locator("#alert")).to_contain_text(
        "“clinic” and an order by “height” and the photograph “z”"
    )


def test_back_undoes_a_status_and_an_order(build, visit):
    rows = kept("a", avr=0.9), kept("b", avr=0.5), kept("c", status="failed")
    page = visit(build(*rows), "view=gallery")
    page.select_option("[data-parameter='is:status']", "ok")
    page.select_option("#sort", "avr")
    for order in ("ba", "ab"):
        expect(cards(page)).to_have_text([*order])
        page.go_back()
    expect(cards(page)).to_have_text([*"abc"])


def test_ending_a_note_excludes_nothing_and_x_works_in_any_alphabet(build, visit):
    page = visit(build(kept("a")), "photo=a")
    photograph_shown(page)
    for key in ("n", "o", "Enter", "Enter", "Space"):
        page.keyboard.press(key)
    expect(page.locator("#exclude")).to_have_attribute("aria-pressed", "false")
    page.dispatch_event("#viewer", "keydown", {"key": "ч", "code": "KeyX", "bubbles": True})
    expect(page.locator("#exclude")).to_have_attribute("aria-pressed", "true")


def test_the_keyboard_reaches_a_pair_of_eyes_and_scrolls_their_measures(build, visit):
    page = visit(build(*(row | {"laterality_source": "inferred"} for row in full_rows(8))))
    expect(page.locator("#overview")).to_contain_text("8 of these 8 eyes was inferred")
    page.locator("#eyes h3 a").first.focus()
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#cards .line")).to_contain_text(["eye (inferred)"] * 2)
    expect(cards(page)).to_have_count(2)

    page.set_viewport_size({"width": 1280, "height": 500})
    page.locator("#cards .card").first.press("Enter")
    photograph_shown(page)
    page.keyboard.press("PageDown")
    assert page.evaluate("document.querySelector('#details').scrollTop") > 100
    page.keyboard.press("j")
    page.wait_for_function("document.querySelector('#details').scrollTop === 0")


def test_long_names_keep_their_ends(build, visit):
    page = visit(build(kept("a_long_name_" * 9 + "017.jpg")), "view=gallery")
    card, ending = (
        page.locator(each).bounding_box() for each in ("#cards .card", "#cards .ending")
    )
    assert ending["x"] + ending["width"] <= card["x"] + card["width"]
    expect(page.locator("#cards .ending")).to_contain_text("017.jpg")


def test_the_head_says_corrected_or_not_measured_and_blanks_have_titles(build, visit):
    blanks = [["few_arteries", "too few arteries", ["crae_px", "crae_dd", "avr"]]]
    corrected = kept("a", corrected="mask", vessel_density=0.1) | {"venule:blanks": blanks}
    blurred = kept("b") | {"venule:blanks": [["blurred", "too blurred", ["avr", "vessel_density"]]]}
    page = visit(build(corrected, blurred, kept("c", avr=0.7, crae_px=9)), "photo=a")
    expect(page.locator("#standing")).to_have_text("Measured · goodCorrected")
    expect(page.locator(".cause")).to_have_text("too few arteries (CRAE; AVR)")
    page.keyboard.press("j")
    expect(page.locator("#standing")).to_contain_text("Not measured")
    expect(page.locator("#details .notice")).to_have_text("too blurred")


def test_a_new_picture_never_stands_beside_old_numbers(build, visit, drawn, tmp_path):
    page = visit(build(drawn, drawn.to_dict() | {"image": "z"}), "photo=z")
    photograph_shown(page)
    moved = with_corrections(drawn, replace(drawn.corrections, disc=(810, 740, 80)))
    write_assets(moved, tmp_path / "out")
    page.keyboard.press("k")
    expect(page.locator("#no-picture")).to_contain_text("measured again")


def test_a_value_has_its_interval_and_its_automatic_value(build, visit):
    row = kept("a", avr=0.7, avr_se=0.02, avr_automatic=0.6, corrected="mask")
    page = visit(build(row, columns=(*COLUMNS, *CORRECTION_COLUMNS)), "photo=a")
    expect(page.locator("[data-column=avr] .value > *")).to_have_text(["0.600", "0.700", "± 0.039"])
