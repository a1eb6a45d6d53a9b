import hashlib

import cv2
import pytest

pytestmark = pytest.mark.usefixtures("in_this_process")
SECRETS = (b"Roe-site", b"roe-eye", b"P-withdrawn", b"glaucomatous", b"lashes")


@pytest.fixture
def two(study, tmp_path, cli, save):
    """The study with a second participant, corrected and judged: the command, and their file."""
    out, photo = tmp_path / "out", save(tmp_path / "photos/Roe-site/roe-eye.png", variant=30)
    (tmp_path / "m.csv").write_text(
        "image,participant,visit,diagnosis\n"
        "eye.png,P-stays,1,healthy\nRoe-site/roe-eye.png,P-withdrawn,1,glaucomatous\n"
    )
    cli(*study, "--manifest", tmp_path / "m.csv")
    mask = out / "masks/Roe-site/roe-eye.png.png"
    cv2.imwrite(str(mask), cv2.imread(str(mask))[..., ::-1])
    (out / "corrections.csv").write_text(
        "image,fovea_x_px,fovea_y_px\nRoe-site/roe-eye.png,250,255\n"
    )
    (out / "verdicts.csv").write_text("image,excluded,note\nRoe-site/roe-eye.png,no,lashes\n")
    cli("measure", out)
    return (*study, "--manifest", tmp_path / "m.csv"), photo


def traces(folder, secrets=SECRETS):
    return {
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        for secret in secrets
        if secret.decode() in path.name or (path.is_file() and secret in path.read_bytes())
    }


def leave(photo, tmp_path):
    photo.unlink()
    (tmp_path / "m.csv").write_text("image,participant\neye.png,P-stays\n")


@pytest.mark.parametrize(
    ("left", "option"),
    [
        (False, "--participant=P-withdrawn"),
        (False, "--image=Roe-site/roe-eye.png"),
        (True, "--participant=P-withdrawn"),
        (True, "--departed"),
    ],
)
def test_nothing_of_an_erased_participant_is_left(two, tmp_path, cli, table, left, option):
    (command, photo), out = two, tmp_path / "out"
    digest = hashlib.sha256(photo.read_bytes()).hexdigest()[:12].encode()
    if left:
        leave(photo, tmp_path)
        cli(*command)
    staying = table(out)["eye.png"]
    assert "venule.sqlite" in traces(out)
    status, said = cli("erase", out, option)
    assert (status, "yourself" in said) == (0, not left)
    assert traces(out, (*SECRETS, digest)) == set()
    (row,) = table(out).values()
    assert row.items() <= staying.items()
    for folder, count in {"masks": 1, "overlays": 1, "analyses": 1, "report/photos": 3}.items():
        assert sum(path.is_file() for path in (out / folder).rglob("*")) == count
    assert (out / "report" / "index.html").exists()


@pytest.mark.parametrize("report", ["--report", "--no-report"])
def test_the_report_holds_nothing_of_a_photograph_that_left(two, tmp_path, cli, report):
    command, photo = two
    leave(photo, tmp_path)
    cli(*command, report)
    assert traces(tmp_path / "out" / "report") == set()
    assert len(list((tmp_path / "out").glob("report/photos/*/*"))) == 3


def test_an_unknown_participant_erases_nothing(two, tmp_path, cli, table):
    status, said = cli("erase", tmp_path / "out", "--participant=P-stays", "--participant=nobody")
    assert (status, "no participant 'nobody'" in said, len(table(tmp_path / "out"))) == (2, True, 2)
