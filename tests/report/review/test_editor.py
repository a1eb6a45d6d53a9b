"""The whole loop in Chromium: from a click to results.csv."""

import pytest
from report_support import on_screen, photograph_shown, review

import venule
from venule.io.tables import read_table

expect = pytest.importorskip("playwright.sync_api").expect
IMAGE = "=eye.jpg"


def opened(visit, address):
    page = visit(address, "photo=%3Deye.jpg")
    photograph_shown(page)
    return page


def drag(page, handle, dx, dy):
    box = page.locator(handle).bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=3)
    page.mouse.up()


def test_corrections_and_verdicts_reach_the_results(visit, out):
    found = venule.read_eye(out, IMAGE)
    trunk = [each for each in found.measurements.trunks if each.kind == "vein"][2].points[3]
    with review(out, "--reviewer", "Ann") as (_, address):
        page = opened(visit, address)
        avr = page.locator("[data-column=avr] summary b")
        automatic = avr.text_content()

        page.mouse.click(*on_screen(page, (trunk.real, trunk.imag)))
        expect(page.locator("#sketch .selected.vein")).to_be_visible()
        expect(page.locator("#prompt")).to_contain_text(f"AVR {automatic} →")
        foreseen = page.text_content("#prompt").split("→ ")[1].split(",")[0]
        page.keyboard.press("s")
        expect(avr).to_have_text(foreseen)
        expect(page.locator("[data-column=avr] .before")).to_have_text(automatic)
        for key, value in (("z", automatic), ("y", foreseen)):
            page.keyboard.press(key)
            expect(avr).to_have_text(value)

        drag(page, ".grip.centre", 6, 0)
        expect(page.locator("#details")).to_contain_text("Corrected: mask, disc, by Ann")
        for key in ("f", "ArrowDown", "ArrowDown", "Escape", "b"):
            page.keyboard.press(key)
        expect(page.locator("#details")).to_contain_text("Corrected: mask, disc, fovea")
        expect(page.locator("#tiles image").first).to_be_visible()
        shown = avr.text_content()

        page.keyboard.press("Enter")
        expect(page.locator("#title")).to_have_text("mirrored.png")
        photograph_shown(page)
        page.keyboard.type("xnmirror\n")
        expect(page.locator("#onward .saving")).to_contain_text("tables are current")
        page.keyboard.press("Escape")
        page.click("#to-gallery")
        expect(page.locator("#cards .corrected")).to_have_count(1)
        page.close()

    eye, mirrored = read_table(out / "results.csv").rows
    assert f"{float(eye['avr']):.3g}" == f"{float(shown):.3g}"
    assert float(eye["avr_automatic"]) == found.measurements["avr"]
    assert 5 < float(eye["disc_x_px"]) - found.landmarks.disc.x < 20
    assert float(eye["fovea_y_px"]) > found.landmarks.fovea.y
    assert (eye["corrected_by"], eye["reviewed_by"]) == ("Ann", "Ann")
    assert (mirrored["excluded"], mirrored["reviewer_note"]) == ("True", "mirror")


def test_adding_a_vessel_a_second_tab_and_a_dead_server(visit, out):
    veins = venule.read_eye(out, IMAGE).measurements.trees.vein.segments
    vein = max(veins, key=lambda each: each.length_px).xy
    with review(out) as (process, address):
        page, second = opened(visit, address), opened(visit, address)
        notices = page.locator("#details .correction")
        page.mouse.click(*on_screen(page, vein[len(vein) // 2]))
        page.keyboard.press("w")
        page.keyboard.press("Delete")
        expect(notices.first).to_contain_text("Corrected: mask")
        page.keyboard.press("p")
        for xy in vein[:: len(vein) // 3]:
            page.mouse.click(*on_screen(page, xy))
        expect(page.locator("#prompt")).to_contain_text("px wide")
        with page.expect_response("**/api/edit"):
            page.keyboard.press("v")
        x, y = vein[len(vein) // 2].round().astype(int)
        assert venule.read_eye(out, IMAGE).labels[y, x] & 2

        second.keyboard.type("ts")
        expect(second.locator("#alert")).to_contain_text("corrected elsewhere")
        expect(second.locator("#standing")).to_contain_text("Corrected")
        second.close()

        process.terminate()
        process.wait()
        page.keyboard.press("x")
        expect(page.locator("#alert")).to_contain_text("not saved")
        expect(page.locator("#exclude")).to_have_attribute("aria-pressed", "false")
