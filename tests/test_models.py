import json
import shutil
from pathlib import Path
from unittest.mock import Mock

import numpy as np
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
    edit_card(folder, sha256={})  # so the float network runs, unchecked
    in_float = load_model("landmarks", folder).checksum
    assert in_float != bundled
    with (folder / "model.onnx").open("ab") as file:
        file.write(b"\0")
    assert load_model("landmarks", folder).checksum != in_float


def test_wrong_folders_are_named(folder):
    with pytest.raises(UsageError, match="kind 'landmarks', not 'av'"):
        load_model("av", folder)
    with pytest.raises(UsageError, match="is no model folder"):
        load_model("av", folder.parent)
    edit_card(folder, sha256={})
    (folder / "model.onnx").write_text("cut short")
    with pytest.raises(UsageError, match="no usable network"):
        _ = load_model("landmarks", folder).session
    edit_card(folder, format_version=99)
    with pytest.raises(UsageError, match="later release"):
        load_model("landmarks", folder)


def test_a_damaged_or_missing_network_is_refused(folder):
    with (folder / "model.onnx").open("r+b") as file:
        file.seek(500_000)
        file.write(bytes(65536))
    with pytest.raises(UsageError, match=r"model\.onnx is damaged"):
        load_model("landmarks", folder)
    (folder / "model.onnx").unlink()
    with pytest.raises(UsageError, match="damaged or missing"):
        load_model("landmarks", folder)


def test_a_card_without_checksums_still_opens(folder):
    card = json.loads((folder / "card.json").read_text())
    del card["sha256"]
    (folder / "card.json").write_text(json.dumps(card))
    assert load_model("landmarks", folder).run(np.zeros((1, 3, 192, 192), np.float32)).any()


def test_a_run_that_fails_is_not_repeated_on_another_device(folder, monkeypatch):
    model = load_model("landmarks", folder)
    failing = Mock(wraps=model.session._sess)
    failing.run = Mock(side_effect=onnxruntime.capi._pybind_state.EPFail("the GPU fell"))
    monkeypatch.setattr(model.session, "_sess", failing)
    with pytest.raises(Exception, match="the GPU fell"):
        model.run(np.zeros((1, 3, 192, 192), np.float32))


@pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA is installed"
)
def test_cuda_never_falls_back_to_the_cpu():
    with pytest.raises(UsageError, match="onnxruntime-gpu"):
        _ = load_model("landmarks", device="cuda").session


def test_bundled_models_are_small_and_state_their_terms():
    assert sum(path.stat().st_size for path in BUNDLED.glob("*/*.*")) < 40e6
    cards = [json.loads(path.read_text()) for path in BUNDLED.glob("*/card.json")]
    assert {card["kind"] for card in cards} == {"av", "landmarks", "quality"}
    assert all(card["sha256"] for card in cards if card["settings"].get("network", True))
    assert all((Path(__file__).parents[1] / card["script"]).is_file() for card in cards)
    assert all("non-commercial research" in card["terms"].lower() for card in cards)
