"""How tables of verdicts join the results, on a store that has only names and digests."""

import sqlite3
from hashlib import sha256

import pytest

from venule.cohort import verdicts
from venule.errors import UsageError
from venule.io.tables import read_table, write_csv
from venule.report import study_id
from venule.report.cells import short_digest


class Folder:
    def __init__(self, folder):
        self.folder, self.database = folder, sqlite3.connect(":memory:")
        self.files = 0

    def holds(self, contents):
        """Stands in for a run over files with these contents."""
        self.digests = {name: sha256(text.encode()).hexdigest() for name, text in contents.items()}
        return verdicts.take_in(self)

    def photographs(self):
        return self.digests

    def photograph(self, name):
        return self.digests[name]

    def table(self, *rows):
        self.files += 1
        path = self.folder / f"{self.files}.csv"
        write_csv(path, [*rows[0]], rows)
        return path

    def download(self, reviewer, minute, image, revision=0, **changes):
        row = {"image": image, "excluded": False, "note": "", "reviewer": reviewer} | changes
        row |= {f"{field}_at": f"2026-01-01T10:{minute:02}:00.000Z" for field in changes}
        digest = short_digest(self.digests[image])
        return self.table(
            row | {"revision": revision, "photograph": digest, "study": study_id(self.folder)}
        )

    def said(self):
        found = verdicts.cells(self).items()
        return {name: (each["excluded"], each["reviewer_note"]) for name, each in found}


@pytest.fixture
def out(tmp_path):
    folder = Folder(tmp_path)
    folder.holds({"a": "A", "b": "B"})
    yield folder
    folder.database.close()


def test_a_file_changes_only_what_its_reviewer_changed(out):
    files = out.download("Ann", 1, "a", excluded=True), out.download("Bo", 2, "a", note="lash")
    first, second = verdicts.take_in(out, files)
    assert out.said() == {"a": (True, "lash")}
    assert first.lines()[1:] == ["  a: excluded (Ann)"]
    assert not second.conflicts
    assert verdicts.cells(out)["a"]["reviewed_by"] == "Ann, Bo"


def test_a_file_merged_again_undoes_nothing(out):
    exclusion = out.download("Ann", 1, "a", excluded=True)
    verdicts.take_in(out, [exclusion, out.download("Bo", 2, "a", revision=1, excluded=False)])
    (again,) = verdicts.take_in(out, [exclusion])
    assert out.said() == {"a": (False, None)}
    assert (again.changed, again.conflicts, again.known) == ([], [], 1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_reviewers_later_word_stands_in_either_order(out, order):
    files = out.download("Ann", 1, "a", excluded=True), out.download("Ann", 2, "a", excluded=False)
    assert not any(each.conflicts for each in verdicts.take_in(out, files[::order]))
    assert out.said() == {"a": (False, None)}


def test_a_conflict_is_named_and_loses_nothing(out):
    verdicts.take_in(out, [out.download("Ann", 1, "a", excluded=True, note="glare")])
    unaware = out.download("Bo", 2, "a", excluded=False, note="fine")
    (merge,) = verdicts.take_in(out, [unaware])
    assert out.said() == {"a": (True, "glare | fine")}
    assert "a: Bo has not excluded, but Ann had excluded" in merge.conflicts[0]
    assert len(merge.conflicts) == 2
    assert not verdicts.take_in(out, [unaware])[0].conflicts


def test_of_two_plain_lists_the_later_wins_and_says_so(out):
    first = out.table({"image": "a", "excluded": "yes", "note": "glare"})
    second = out.table({"image": "a", "excluded": "no", "note": ""})
    assert [len(each.conflicts) for each in verdicts.take_in(out, [first, second])] == [0, 1]
    assert out.said() == {"a": (False, "glare")}


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ({"excluded": "maybe"}, "expected true or false"),
        ({"image": "z"}, "no image 'z'"),
        ({"study": "0ther"}, "another study"),
        ({"excluded_at": "noon"}, "expected a time"),
    ],
)
def test_one_wrong_table_keeps_all_out(out, cells, words):
    wrong = out.table({"image": "b", "excluded": "true"} | cells)
    with pytest.raises(UsageError, match=words):
        verdicts.take_in(out, [out.download("Ann", 1, "a", excluded=True), wrong])
    assert out.said() == {}


def test_a_verdict_follows_content_and_not_a_name(out):
    late = out.download("Bo", 2, "a", note="late"), out.download("Bo", 2, "b", note="late")
    verdicts.take_in(out, [out.download("Ann", 1, name, excluded=True) for name in "ab"])
    out.holds({"site/a": "A", "b": "a retake"})
    assert [each.gone for each in verdicts.take_in(out, late)] == [[], ["b"]]
    assert out.said() == {"site/a": (True, "late")}
    assert verdicts.strays(out) == [("b", "its verdict was on an earlier photograph")]
    out.holds({"a": "A", "b": "B"})
    assert out.said() == {"a": (True, "late"), "b": (True, None)}


def test_twins_keep_their_own_verdicts_but_a_new_copy_inherits(out):
    out.holds({"a": "A", "twin": "A", "b": "B"})
    for name in ("twin", "b"):
        verdicts.give(out, name, "Ann", 0, {"excluded": True})
    assert out.said().keys() == {"twin", "b"}
    out.holds({"1/a": "A", "1/twin": "A", "b": "B", "copy": "B"})
    assert out.said().keys() == {"1/twin", "b", "copy"}


def test_the_folders_own_file_may_be_edited_replaced_or_out_of_date(out):
    own = out.folder / "verdicts.csv"
    verdicts.take_in(out, [out.download("Ann", 1, "a", excluded=True, note="glare")])
    verdicts.give(out, "a", "Bo", 2, {"excluded": False})  # the file still says true
    own.write_bytes(own.read_bytes().replace(b"glare", b"dust"))
    assert out.said() == {"a": (False, "dust")}
    verdicts.take_in(out)
    out.download("Cy", 5, "b", excluded=True).replace(own)
    verdicts.take_in(out)
    assert out.said() == {"a": (False, "dust"), "b": (True, None)}
    assert [row["image"] for row in read_table(own).rows] == ["a", "b"]


def test_the_first_releases_file_reads_without_a_write_and_waits_for_its_photographs(out):
    (out.folder / "verdicts.csv").write_text("image,excluded,note\na,true,x\nc,true,\n")
    writes = out.database.total_changes
    assert out.said() == {"a": (True, "x")}
    assert out.database.total_changes == writes
    verdicts.take_in(out)
    out.holds({"a": "a retake", "c": "C"})
    assert out.said() == {"c": (True, None)}


def test_a_second_tab_overwrites_nothing_silently(out):
    assert not verdicts.give(out, "a", "Ann", 0, {"note": "one"})
    assert verdicts.give(out, "a", "Ann", 0, {"note": "two"})
    assert verdicts.standing_of(out, "a") == {"excluded": False, "note": "one | two", "revision": 2}
    assert verdicts.judged_since(out, 0) == (["a"], 2)


def test_forgetting_leaves_no_trace(out):
    out.holds({"secret": "S", "b": "B"})
    verdicts.take_in(out, [out.download("Ann", 1, name, note=name) for name in ("secret", "b")])
    verdicts.forget(out, ["secret"])
    assert (
        "secret" not in "".join(out.database.iterdump()) + (out.folder / "verdicts.csv").read_text()
    )
    assert out.said() == {"b": (False, "b")}
