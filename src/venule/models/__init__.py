"""Trained models. A model is a folder: `card.json`, and for a network `model.onnx`."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from venule.errors import UsageError

FORMAT_VERSION = 1
CARD_FILE = "card.json"
NETWORK_FILE = "model.onnx"
BUNDLED = Path(__file__).parent


@dataclass(frozen=True, eq=False)
class Model:
    """A model's card says how it was made, what it scored and how to prepare its input."""

    folder: Path
    card: dict[str, Any]
    device: str = "cpu"

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of all that decides the model's output: its settings and its network."""
        digest = hashlib.sha256(json.dumps(self.card["settings"], sort_keys=True).encode())
        if (network := self.folder / NETWORK_FILE).exists():
            digest.update(network.read_bytes())
        return digest.hexdigest()

    def run(self, batch: np.ndarray) -> np.ndarray:
        """The network's output for one float32 input."""
        return self.session.run(None, {self.session.get_inputs()[0].name: batch})[0]

    @cached_property
    def session(self) -> Any:
        import onnxruntime

        # For Windows' own tracing, and for a program that loaded ONNX Runtime before venule.
        onnxruntime.disable_telemetry_events()
        providers = ["CPUExecutionProvider"]
        if self.device == "cuda":
            providers.insert(0, "CUDAExecutionProvider")
        no_cuda = UsageError(
            "the device 'cuda' needs an NVIDIA GPU, and onnxruntime-gpu in place of onnxruntime"
        )
        if providers[0] not in onnxruntime.get_available_providers():
            raise no_cuda
        options = onnxruntime.SessionOptions()
        # One thread: runs are parallel over photographs, and sums keep their order.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3  # errors only
        options.enable_mem_pattern = False  # it would plan and keep a block for every input size
        path = self.folder / NETWORK_FILE
        try:
            session = onnxruntime.InferenceSession(path, options, providers=providers)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise UsageError(f"{path} is no usable network: {error}") from error
        if providers[0] not in session.get_providers():  # a provider that fails only warns
            raise no_cuda
        return session


def load_model(kind: str, folder: Path | str | None = None, device: str = "cpu") -> Model:
    """The bundled model of a kind (av, quality, landmarks), or the one in `folder`."""
    if (kind, folder) == ("quality", "paper"):
        folder = BUNDLED / "quality-paper"
    if device not in ("cpu", "cuda"):
        raise UsageError(f"the device is 'cpu' or 'cuda', not {device!r}")
    path = Path(folder or BUNDLED / kind).resolve() / CARD_FILE
    if not path.is_file():
        raise UsageError(f"{path.parent} is no model folder: it has no {CARD_FILE}")
    # A model that was trained anew in the same folder must not be taken for the old one.
    states = [file.stat() for file in (path, path.with_name(NETWORK_FILE)) if file.exists()]
    return _load(kind, path, device, tuple((each.st_mtime_ns, each.st_size) for each in states))


@cache
def _load(kind: str, path: Path, device: str, _state: object) -> Model:
    try:
        card = json.loads(path.read_bytes())
        found, version = card["kind"], card["format_version"]
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} is no model card: {error!r}") from error
    if found != kind:
        raise UsageError(f"{path.parent} holds a model of kind '{found}', not '{kind}'")
    if version > FORMAT_VERSION:
        raise UsageError(f"{path.parent} was made by a later release of venule")
    return Model(path.parent, card, device)
