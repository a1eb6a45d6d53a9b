"""A verdict's way from a key press, through the browser's storage and a CSV, into the results."""

import csv
import random
import shutil

import pytest
from report.browsing import photograph_shown
from report.samples import kept
from typer.testing import CliRunner

import venule
from venule.cli.report import app
from venule.io.tables import read_table, write_csv

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=20_000)


def download(page, path):
    with page.expect_download() as started:
        page.click("#download")
    started.value.save_as(path)
    return path


def test_verdicts_survive_reloads_and_rebuilds_but_stay_in_their_folder(build, visit):
    index = build(kept("b"), kept("c"))
    page, second_tab = visit(index, "photo=b"), visit(index)
    photograph_shown(page)
    page.keyboard.press("x")
    page.keyboard.press("n")
    page.keyboard.type("jinx 1")  # all but the i and the space are shortcuts outside the note
    expect(second_tab.locator("#excluded-count")).to_have_text("1 excluded")

    shutil.rmtree(index.parent)
    build(kept("a"), kept("b"), kept("c"))
    page.reload()
    expect(page.locator("#exclude")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#note")).to_have_value("jinx 1")
    expect(visit(index, "view=gallery&verdict=excluded").locator("#cards .name")).to_have_text("b")

    other = build(kept("b"), out="other")
    expect(visit(other).locator("#excluded-count")).to_have_text("0 excluded")
    shutil.rmtree(index.parents[1])
    expect(visit(build(kept("b"))).locator("#excluded-count")).to_have_text("0 excluded")


def test_excluding_keeps_the_place_in_a_list_of_those_not_excluded(build, visit):
    page = visit(build(*map(kept, "abc")), "view=gallery&verdict=included&photo=a")
    photograph_shown(page)
    for key in ("x", "j", "x", "j", "k", "x", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("#cards .name")).to_have_text([*"bc"])


def test_the_download_guards_formulas_and_reads_back_exactly(build, visit, tmp_path):
    choose = random.Random(0)
    pieces = [*"=+-@'\",;1.e \té眼", "a", "=1+1"]
    texts = {"".join(choose.choices(pieces, k=choose.randint(1, 4))).strip() for _ in range(400)}
    texts = sorted(texts - {""} | {"=cmd|'/c calc'!A1", '="007"', "-5", "two\nlines"})
    page = visit(build(*map(kept, texts)))
    page.evaluate(
        "notes => notes.forEach((note, row) => verdicts.change(row, {excluded: true, note}))", texts
    )
    path = download(page, tmp_path / "verdicts.csv")

    rows = [{"image": text, "excluded": "true", "note": text} for text in texts]
    assert read_table(path, ["image"]).rows == rows
    write_csv(tmp_path / "ours.csv", [*rows[0]], rows)
    with path.open(newline="") as saved, (tmp_path / "ours.csv").open(newline="") as ours:
        assert [*csv.reader(saved)] == [*csv.reader(ours)]


def test_a_browser_that_cannot_save_says_so_and_still_downloads(build, visit, tmp_path):
    page = visit(build(kept("a")), "view=gallery")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    page.locator("#cards .card").press("x")
    expect(page.locator("#alert")).to_contain_text("not saving")
    assert read_table(download(page, tmp_path / "v.csv")).rows[0]["excluded"] == "true"


def test_verdicts_become_columns_and_can_be_taken_back(visit, retina_path, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(retina_path, tmp_path / "in" / "=eye.jpg")
    out = tmp_path / "out"
    before = venule.analyze_folder(tmp_path / "in", out, jobs=1)
    page = visit(out / "report" / "index.html", "view=gallery")

    def apply_verdicts():
        page.keyboard.press("Escape")
        expect(page.locator("#pending")).to_be_visible()
        saved = download(page, tmp_path / "verdicts.csv")
        assert (
            CliRunner().invoke(app, ["report", str(out), "--verdicts", str(saved)]).exit_code == 0
        )
        page.reload()
        page.click("#cards .card")
        photograph_shown(page)
        expect(page.locator("#pending")).to_be_hidden()
        return venule.read_results(out)

    page.click("#cards .card")
    photograph_shown(page)
    page.fill("#note", "-lash, über")
    page.click("#exclude")
    after = apply_verdicts()
    assert after[["excluded", "reviewer_note"]].values.tolist() == [[True, "-lash, über"]]
    assert after[before.columns].equals(before)
    expect(page.locator("#note")).to_have_value("-lash, über")

    page.keyboard.press("x")
    assert apply_verdicts()["excluded"].tolist() == [False]
