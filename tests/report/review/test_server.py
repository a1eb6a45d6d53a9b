"""The review's server, as the page and as strangers ask it."""

import http.client
import json
from pathlib import Path
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from report_support import photograph_shown, review, wait_until
from starlette.testclient import TestClient

import venule
from venule.cohort.store import reading, writing
from venule.io.labels import read_labels
from venule.io.tables import read_table
from venule.review import backlog
from venule.review.app import make_app
from venule.review.desk import Desk
from venule.review.publishing import Publisher, catch_up

IMAGE = "=eye.jpg"
HOME = "http://127.0.0.1:8000"


class Tab:
    """Asks as the page does, and remembers the revision that it has seen."""

    def __init__(self, out):
        self.client = TestClient(make_app(Desk(out), "key", "<Ann>"), f"{HOME}/key/")
        self.eye = self.ask("eye").json()

    def ask(self, action, **body):
        return self.client.post(f"api/{action}", json={"image": IMAGE, "reviewer": "Ann"} | body)

    def edit(self, action, **edit):
        answer = self.ask("edit", revision=self.eye["revision"], edit={"action": action} | edit)
        if answer.is_success:
            self.eye = answer.json()
        return answer

    def swap(self):
        return self.edit(**swap_of_a_vein(self.eye))


def swap_of_a_vein(eye):
    xy = [trunk for trunk in eye["layers"]["trunks"] if trunk["kind"] == "vein"][2]["xy"]
    click = {"at": xy[len(xy) // 2], "reach_px": 9, "scope": "branches"}
    return {"action": "relabel", "to": "other"} | click


def csv_row(out):
    return next(row for row in read_table(out / "results.csv").rows if row["image"] == IMAGE)


def behind(out):
    with reading(out) as store:
        return backlog.latest(store)


@pytest.fixture
def tab(out, monkeypatch):
    monkeypatch.setattr(Publisher, "wake", lambda _: None)  # tests catch up when they need to
    return Tab(out)


def test_an_edit_reaches_the_tables_and_the_mask_and_outlives_a_run(tab, out):
    automatic, found = tab.eye["values"], read_labels(out / "masks" / f"{IMAGE}.png")
    corrected = tab.swap().json()["values"]
    assert corrected["avr"] > automatic["avr"]
    assert not tab.ask("state", mark=0).json()["current"]
    catch_up(out)
    assert tab.ask("state", mark=0).json()["current"]
    row = csv_row(out)
    assert (float(row["avr"]), float(row["avr_automatic"])) == (corrected["avr"], automatic["avr"])
    assert (row["corrected"], row["corrected_by"]) == ("mask", "Ann")
    mask = read_labels(out / "masks" / f"{IMAGE}.png")
    assert np.array_equal(mask > 0, found > 0)
    assert not np.array_equal(mask, found)
    venule.analyze_folder(Desk(out).opened(IMAGE).path.parent, out, jobs=1)
    assert csv_row(out) == row


def test_undo_redo_and_reset_give_back_the_very_numbers(tab, out):
    def values():
        return [tab.eye["values"][name] for name in ("avr", "disc_x_px")]

    states = [values()]
    x, y, radius = tab.eye["layers"]["disc"]
    for edit in (tab.swap, lambda: tab.edit("disc", place=[x + 9, y, radius])):
        edit()
        states.append(values())
    assert len({*map(tuple, states)}) == 3
    for action, state in [("undo", 1), ("undo", 0), ("redo", 1), ("reset", 0), ("undo", 1)]:
        assert tab.edit(action).is_success
        assert values() == states[state]
    assert tab.edit("reset").json()["values"].get("corrected") is None
    assert "nothing to redo" in tab.edit("redo").text


def test_a_dropped_trunk_that_is_added_again_is_as_wide(tab, out):
    trunks = [each for each in tab.eye["layers"]["trunks"] if each["kind"] == "artery"]
    trunk = max(trunks, key=lambda each: each["width_px"])
    segments = venule.read_eye(out, IMAGE).measurements.trees.artery.segments
    segment = min(segments, key=lambda each: np.hypot(*(each.xy - trunk["xy"][-1]).T).min())
    before = tab.eye["values"]["crae_px"]
    tab.edit("relabel", at=trunk["xy"][-1], reach_px=9, scope="stretch", to="none")
    assert tab.eye["values"]["crae_px"] != pytest.approx(before, rel=0.02)
    clicks = segment.xy[np.linspace(0, len(segment.xy) - 1, 4, dtype=int)]
    tab.edit("add", points=clicks.tolist(), to="artery")
    assert tab.eye["values"]["crae_px"] == pytest.approx(before, rel=0.04)


@pytest.mark.parametrize("same_server", [True, False])
def test_a_second_reviewer_is_told_and_overwrites_nothing(tab, out, same_server):
    other = Tab(out)
    if same_server:
        other.client = tab.client
    saved = tab.swap().json()["values"]["avr"]
    assert other.edit("fovea", place=[700, 700]).status_code == 409
    assert other.ask("eye").json()["values"]["avr"] == saved


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ({"action": "paint"}, "expected action"),
        ({"action": "disc", "place": [-900, 5, 80]}, "outside"),
        ({"action": "disc", "place": [300, 600, -4]}, "radius"),
        ({"action": "disc", "place": [1, 2]}, "wrong numbers"),
        ({"action": "fovea", "place": [225, 640]}, "on the disc"),
        ({"action": "fovea", "place": [1e9, 640]}, "outside"),
        ({"action": "add", "to": "vein", "points": [[5, 5], [700, 700]]}, "outside"),
        ({"action": "relabel", "at": [5, 5], "reach_px": 3, "scope": "whole"}, "no vessel"),
    ],
)
def test_an_impossible_edit_says_why_and_stores_nothing(tab, edit, words):
    answer = tab.edit(**edit)
    assert answer.status_code == 422
    assert words in answer.text
    assert tab.ask("eye").json() == tab.eye


def test_bad_requests_and_a_run_in_progress_are_refused_in_words(tab, out):
    assert "no image" in tab.ask("eye", image="../venule.sqlite").text
    retake = {"photograph": "h0123456789ab", "revision": 0}
    assert tab.ask("verdict", changes={"excluded": "yes"}, **retake).status_code == 422
    assert "another photograph" in tab.ask("verdict", changes={"excluded": True}, **retake).text
    for body in (b"{", b"[]", b'{"image": 7}', b'{"image": "\\ud800"}'):
        assert tab.client.post("api/eye", content=body).status_code == 422
    assert tab.client.post("api/eye", content=b" " * 100_000).status_code == 413
    with writing(out):
        assert "another run" in tab.swap().text


def test_a_tile_has_the_cameras_own_pixels(tab, retina_rgb):
    def tile(column):
        return tab.client.get("api/tile", params={"image": IMAGE, "column": column, "row": 1})

    decoded = cv2.imdecode(np.frombuffer(tile(2).content, np.uint8), cv2.IMREAD_COLOR)
    assert np.array_equal(decoded[..., ::-1], retina_rgb[512:1024, 1024:])
    assert (tile(9).status_code, tile(-1).status_code) == (422, 422)


def test_it_needs_the_key_its_own_host_and_its_own_origin(tab):
    page = tab.client.get("")
    assert 'content="&lt;Ann&gt;"' in page.text
    assert "set-cookie" not in page.headers
    for path in ("/", "/index.html", "/ke/", "/keys/", "/é/", "/api/tile"):
        assert tab.client.get(HOME + path).status_code == 403
    for headers, status in [
        ({"host": "localhost:9000", "origin": "http://localhost:9000"}, 200),  # through SSH
        ({"host": "example.invalid:8000"}, 403),
        ({"host": "127.0.0.1.example.invalid"}, 403),
        ({"origin": "http://127.0.0.1:8001"}, 403),
        ({"origin": "null"}, 403),
    ]:
        assert tab.client.post("api/state", json={"mark": 0}, headers=headers).status_code == status


def test_it_serves_nothing_from_outside_the_report(tab, out, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (out / "report" / "link.txt").symlink_to(tmp_path / "private.txt")
    for path in (
        "link.txt",
        "%2e%2e/venule.sqlite",
        "review/%2e%2e/app.py",
        "..%2f..%2fprivate.txt",
    ):
        assert tab.client.get(path).status_code == 404


def test_the_tables_become_current_though_the_server_is_killed(out):
    with review(out, "--reviewer", "Bo") as (process, address):
        place = urlsplit(address)
        assert place.hostname == "127.0.0.1"

        def ask(action, **body):
            connection = http.client.HTTPConnection(place.netloc)
            body |= {"image": IMAGE, "reviewer": "Bo"}
            connection.request("POST", f"{place.path}api/{action}", json.dumps(body))
            answer = json.load(connection.getresponse())
            connection.close()
            return answer

        eye = ask("eye")
        ask("edit", revision=eye["revision"], edit=swap_of_a_vein(eye))
        digest = eye["values"]["venule:photograph"]
        ask("verdict", photograph=digest, revision=0, changes={"excluded": True})
        process.kill()
    wait_until(lambda: not behind(out))
    assert [csv_row(out)[name] for name in ("corrected_by", "excluded")] == ["Bo", "True"]


def test_the_browser_is_never_given_the_key_on_its_command_line(out, tmp_path, monkeypatch):
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > "{tmp_path}/opened"\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    with review(out, browser=True) as (_, address):
        wait_until(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
        door = Path(urlsplit((tmp_path / "opened").read_text().strip()).path)
        assert address in door.read_text()
        assert door.parent.stat().st_mode & 0o077 == 0
    assert not door.exists()


def test_grades_alone_take_verdicts_and_a_missing_report_is_written(retina_path, tmp_path, visit):
    out = tmp_path / "grades"
    venule.analyze_folder(retina_path, out, quality_only=True, jobs=1)
    (out / "report" / "index.html").unlink()
    with review(out) as (_, address):
        page = visit(address, "photo=retina.jpg")
        photograph_shown(page)
        assert "holds quality grades" in page.text_content("#prompt")
        assert page.locator("#picture image").is_visible()
        with page.expect_response("**/api/verdict"):
            page.keyboard.press("x")
        page.close()
    assert read_table(out / "results.csv").rows[0]["excluded"] == "True"
