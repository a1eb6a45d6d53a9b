"""Trained models. A model is a folder: `card.json`, and for a network `model.onnx`.

`model-int8.onnx`, where there is one, is the same network in eight bits. A CPU runs that.
"""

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
NETWORK_FILE, EIGHT_BIT_FILE = "model.onnx", "model-int8.onnx"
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
        if self.network_path.exists():
            digest.update(self.network_path.read_bytes())
        return digest.hexdigest()

    @property
    def network_path(self) -> Path:
        """The file that runs. A GPU has no use for the eight-bit one."""
        eight_bits = self.device == "cpu" and EIGHT_BIT_FILE in self.card.get("sha256", ())
        return self.folder / (EIGHT_BIT_FILE if eight_bits else NETWORK_FILE)

    def run(self, batch: np.ndarray) -> np.ndarray:
        """The network's output for a float32 input of shape (images, 3, rows, columns)."""
        return self.session.run(None, {self.session.get_inputs()[0].name: batch})[0]

    @cached_property
    def session(self) -> Any:
        """The ONNX Runtime session, on the model's device and no other."""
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
        try:
            session = onnxruntime.InferenceSession(self.network_path, options, providers=providers)
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise UsageError(f"{self.network_path} is no usable network: {error}") from error
        if providers[0] not in session.get_providers():  # a provider that fails only warns
            raise no_cuda
        session.disable_fallback()  # or a run that fails on the GPU is repeated on the CPU
        return session


def load_model(kind: str, folder: Path | str | None = None, device: str = "cpu") -> Model:
    """Open a model. Opening it again costs nothing, unless its files have changed.

    Args:
        kind: "av", "landmarks" or "quality".
        folder: A model folder; None for the bundled model; or, for quality, "paper".
        device: "cpu" or "cuda".

    Raises:
        UsageError: If the folder holds no model of this kind, or a damaged one.

    Example:
        >>> load_model("av").card["settings"]["disc_px"]
        104
    """
    if (kind, folder) == ("quality", "paper"):
        folder = BUNDLED / "quality-paper"
    if device not in ("cpu", "cuda"):
        raise UsageError(f"the device is 'cpu' or 'cuda', not {device!r}")
    path = Path(folder or BUNDLED / kind).resolve() / CARD_FILE
    if not path.is_file():
        raise UsageError(f"{path.parent} is no model folder: it has no {CARD_FILE}")
    # A model that was trained anew in the same folder must not be taken for the old one.
    files = (path.with_name(name) for name in (CARD_FILE, NETWORK_FILE, EIGHT_BIT_FILE))
    states = [file.stat() for file in files if file.exists()]
    return _load(kind, path, device, tuple((each.st_mtime_ns, each.st_size) for each in states))


def network_digests(folder: Path) -> dict[str, str]:
    """The SHA-256 of each network file in a model folder, by its name."""
    paths = (folder / name for name in (NETWORK_FILE, EIGHT_BIT_FILE))
    return {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths if path.exists()
    }


@cache
def _load(kind: str, path: Path, device: str, _state: object) -> Model:
    folder = path.parent
    try:
        card = json.loads(path.read_bytes())
        found, version = card["kind"], card["format_version"]
        digests = dict(card.get("sha256", {}))  # the first release's cards have none
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} is no model card: {error!r}") from error
    if found != kind:
        raise UsageError(f"{folder} holds a model of kind '{found}', not '{kind}'")
    if version > FORMAT_VERSION:
        raise UsageError(f"{folder} was made by a later release of venule")
    if damaged := sorted(digests.items() - network_digests(folder).items()):
        remedy = "install venule again" if folder.parent == BUNDLED.resolve() else "copy it again"
        raise UsageError(
            f"{folder / damaged[0][0]} is damaged or missing: it does not have the checksum "
            f"in its card; {remedy}"
        )
    return Model(folder, card, device)
