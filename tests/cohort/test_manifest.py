from pathlib import Path

import pytest

from venule.analysis import COLUMNS
from venule.cohort.inputs.manifest import read_manifest
from venule.errors import UsageError

NAMES = ("a/eye.jpg", "b/eye.jpg", "b/Zoe\u0308.PNG", "007.tif")
IMAGES = {name: Path("/study/photos", name) for name in NAMES}


def read(tmp_path, text):
    (tmp_path / "manifest.csv").write_text(text, encoding="utf-8")
    return read_manifest(tmp_path / "manifest.csv", IMAGES, {column.name for column in COLUMNS})


def test_stated_values_are_used_and_own_columns_carried(tmp_path):
    manifest = read(
        tmp_path,
        "Image;µm per px;Eye;Axial length (mm);Patient ID;status\n"
        "a/eye.jpg;6,125;OD;24.125 mm;007;diabetic\n"
        "gone.jpg;6;L;;008;\n"
        "b/eye.jpg;;;NA;;\n",
    )
    assert manifest.given == {
        "a/eye.jpg": {
            "um_per_px": 6.125,
            "scale_source": "manifest",
            "axial_length_mm": 24.125,
            "laterality": "right",
        },
        "b/eye.jpg": {},
    }
    assert manifest.cells["a/eye.jpg"] == {
        "participant": "007",
        "Eye": "OD",
        "Patient ID": "007",
        "manifest_status": "diabetic",
    }
    assert [name for name, _ in manifest.unmatched] == ["gone.jpg", *NAMES[2:]]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("a\\eye.jpg", "a/eye.jpg"),
        ("./b/eye.jpg", "b/eye.jpg"),
        ("photos/b/eye.jpg", "b/eye.jpg"),
        ("/study/photos/a/eye.jpg", "a/eye.jpg"),
        ("zoë.png", NAMES[2]),
        ("007", "007.tif"),
    ],
)
def test_a_row_finds_its_one_file(tmp_path, written, name):
    assert list(read(tmp_path, f"image\n{written}\n").given) == [name]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image\neye.jpg\n", "line 2: 'eye.jpg' may be a/eye.jpg or b/eye.jpg"),
        ("image\nc/eye.jpg\n7\n", "names none of the images"),
        ("image,visit\n007.tif,1\n007.tif,2\n", "line 3: .* different row on line 2"),
        ("image,um_per_px\n007.tif,0.006\n", "line 2: .*0.006"),
        ("image,axial_length_mm\n007.tif,2.4\n", "line 2: .*expected 15 to 40"),
        ("image,laterality\n007.tif,1\n", "line 2: the side is '1'"),
        ("image,disc_x_px\n007.tif,100\n", "line 2: the disc needs all of"),
    ],
)
def test_what_is_ambiguous_or_implausible_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        read(tmp_path, text)


def test_the_manifest_says_which_columns_it_used(tmp_path):
    manifest = read(
        tmp_path,
        "Image,patient,participant_id,visit_id,visit date,AL (mm),Scale (µm/pixel),eye\n"
        "a/eye.jpg,yes,007,1,2024-01-05,24.1 mm,6.5,1\n"
        "b/eye.jpg,no,NA,n/a,,,,2\n",
    )
    assert manifest.understood == {
        "image": "Image",
        "participant": "participant_id",
        "visit": "visit_id",
        "axial_length_mm": "AL (mm)",
        "um_per_px": "Scale (µm/pixel)",
    }
    given, known, unknown = manifest.given["a/eye.jpg"], *manifest.cells.values()
    assert (given["um_per_px"], given["axial_length_mm"]) == (6.5, 24.1)
    assert (known["participant"], known["visit"], known["patient"]) == ("007", "1", "yes")
    assert not {"participant", "visit"} & unknown.keys()


@pytest.mark.parametrize(
    ("header", "first", "second", "participant"),
    [
        ("patient,subject id", "Ann,1", "Bo,2", "Bo"),
        ("patient,subject id", "0,A", "1,A", "A"),
        ("subject,participant", "1,A", "1,B", "B"),
        ("participant,patient id", "yes,A", "no,B", "B"),
        ("patient", "yes", "no", None),
    ],
)
def test_a_participant_is_found_beside_like_columns(tmp_path, header, first, second, participant):
    manifest = read(tmp_path, f"image,{header}\na/eye.jpg,{first}\nb/eye.jpg,{second}\n")
    assert manifest.cells["b/eye.jpg"].get("participant") == participant


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("patient,subject id", "1,A", "1,B"),
        ("visit_id,timepoint", "1,A", "2,A"),
        ("AL,axial length", "24,24", "23,25"),
        ("eye,side", "OD,right", "OD,left"),
    ],
)
def test_two_columns_that_disagree_are_refused(tmp_path, header, first, second):
    with pytest.raises(UsageError, match="'{}' and '{}' may both".format(*header.split(","))):
        read(tmp_path, f"image,{header}\na/eye.jpg,{first}\nb/eye.jpg,{second}\n")


def test_earlier_results_correct_nothing_but_give_label_images_their_discs(tmp_path):
    analysis = read(
        tmp_path,
        "image,status,quality_score,field_diameter_px,disc_x_px,disc_y_px,disc_radius_px\n"
        "007.tif,ok,0.9,1400,700,650,80\n",
    )
    assert analysis.given == {"007.tif": {}}
    assert analysis.understood == {"image": "image"}
    measuring = read_manifest(tmp_path / "manifest.csv", IMAGES, {"image", "status"})
    assert measuring.given == {"007.tif": {"disc": [700, 650, 80]}}
