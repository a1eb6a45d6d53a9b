import json
import shutil

import onnxruntime
import pytest

from venule.errors import UsageError
from venule.models import BUNDLED, load_model


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED / "landmarks", tmp_path / "model")


def edit_card(folder, **changes):
    card = json.loads((folder / "card.json").read_text())
    (folder / "card.json").write_text(json.dumps(card | changes))


def test_the_checksum_follows_what_decides_the_output(folder):
    bundled = load_model("landmarks").checksum
    edit_card(folder, terms="other words")
    assert load_model("landmarks", folder).checksum == bundled
    with (folder / "model.onnx").open("ab") as file:
        file.write(b"\0")
    assert load_model("landmarks", folder).checksum != bundled


def test_wrong_folders_are_named(folder):
    with pytest.raises(UsageError, match="kind 'landmarks', not 'av'"):
        load_model("av", folder)
    with pytest.raises(UsageError, match="is no model folder"):
        load_model("av", folder.parent)
    (folder / "model.onnx").write_text("cut short")
    with pytest.raises(UsageError, match="no usable network"):
        _ = load_model("landmarks", folder).session
    edit_card(folder, format_version=99)
    with pytest.raises(UsageError, match="later release"):
        load_model("landmarks", folder)


@pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is installed"
)
def test_cuda_never_falls_back_to_the_cpu():
    with pytest.raises(UsageError, match="onnxruntime-gpu"):
        _ = load_model("landmarks", device="cuda").session


def test_bundled_models_are_small_and_state_their_terms():
    assert sum(path.stat().st_size for path in BUNDLED.glob("*/*.*")) < 25e6
    cards = [json.loads(path.read_text()) for path in BUNDLED.glob("*/card.json")]
    assert {card["kind"] for card in cards} == {"av", "landmarks", "quality"}
    assert all("non-commercial research" in card["terms"].lower() for card in cards)
