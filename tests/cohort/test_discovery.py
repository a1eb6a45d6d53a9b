import os
import sys

import pytest

from venule.cohort.inputs.discovery import discover
from venule.errors import PhotographError, UsageError
from venule.io.images import read_photograph


def make(folder, *names, content=b""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def test_images_are_named_by_their_path_and_other_files_counted(tmp_path):
    images = ["B.JPG", "a/eye.jpg", "a/eye.png", "b/eye.jpg", "眼.tif"]
    make(tmp_path, *images, "notes.txt", "a/more.TXT", "a/._eye.jpg", "README", ".git/x.png")
    make(tmp_path, "c/IM0001", "c/DICOMDIR", content=bytes(128) + b"DICM")
    found, skipped = discover([tmp_path])
    assert list(found) == sorted([*images, "c/IM0001"])
    assert skipped == {".jpg": 1, ".txt": 2, "no suffix": 2}


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["a/eye.jpg"], ["eye.jpg"]),
        (["a", "b"], ["a/eye.jpg", "b/eye.jpg"]),
        (["b/eye.jpg", "a/../a"], ["a/eye.jpg", "b/eye.jpg"]),
        (["a", "a", "a/eye.jpg"], ["eye.jpg"]),
    ],
)
def test_several_paths_are_named_below_their_common_parent(tmp_path, paths, names):
    make(tmp_path, "a/eye.jpg", "b/eye.jpg")
    assert list(discover([tmp_path / path for path in paths])[0]) == names


def test_our_own_output_is_never_input(tmp_path):
    make(tmp_path, "eye.jpg", "out/venule.sqlite", "out/overlays/eye.jpg.jpg")
    assert discover([tmp_path]) == ({"eye.jpg": tmp_path / "eye.jpg"}, {})
    assert list(discover(list(tmp_path.iterdir()))[0]) == ["eye.jpg"]
    with pytest.raises(UsageError, match="own output"):
        discover([tmp_path / "out" / "overlays"])


@pytest.mark.skipif(sys.platform != "linux", reason="needs links and names of any bytes")
def test_links_and_undecodable_names(tmp_path):
    make(tmp_path, "elsewhere/eye.jpg", os.fsdecode(b"photos/caf\xe9.jpg"))
    (tmp_path / "photos" / "linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "photos" / "loop").symlink_to(tmp_path / "photos")
    assert list(discover([tmp_path / "photos"])[0]) == ["caf\\xe9.jpg", "linked/eye.jpg"]


@pytest.mark.parametrize(("path", "message"), [("nowhere", "does not exist"), ("", "no images")])
def test_nothing_to_read_is_a_wrong_call(tmp_path, path, message):
    with pytest.raises(UsageError, match=message):
        discover([tmp_path / path])


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
@pytest.mark.parametrize("paths", [[""], ["latest", "visits/2024", "itself"]])
def test_a_folder_is_read_once_under_its_own_name(tmp_path, paths):
    make(tmp_path, "visits/2024/left/eye.jpg")
    (tmp_path / "latest").symlink_to("visits/2024")
    (tmp_path / "itself").symlink_to("itself")
    found, skipped = discover([tmp_path / path for path in paths])
    assert (list(found), skipped) == (["visits/2024/left/eye.jpg"], {"no suffix": 1})


@pytest.mark.parametrize("name", ["scan.fda", "scan.fds", "scan.E2E"])
def test_a_device_s_own_file_is_found_and_needs_converting(tmp_path, name):
    make(tmp_path, name, content=b"FOCT")
    with pytest.raises(PhotographError, match="needs converting"):
        read_photograph(discover([tmp_path])[0][name])
