"""An analysis as a small file, which opens in milliseconds with no photograph and no network.

It is a zip file: `analysis.json` holds the objects field by field, under the names in `STORED`,
and points into two streams for their arrays. Those names and the fields' are the format.
"""

import dataclasses
import json
import zlib
from math import prod
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import cv2
import numpy as np

from venule.analysis.corrections import Corrections
from venule.analysis.facts import Facts
from venule.analysis.findings import Anatomy, Findings
from venule.analysis.result import Analysis
from venule.anatomy.appearance import Appearance
from venule.anatomy.calls import ArteryVeinCalls
from venule.anatomy.landmarks import Landmarks
from venule.biomarkers import Measurements
from venule.biomarkers.trunks import Trunk
from venule.errors import UsageError
from venule.field import Field
from venule.geometry import Circle, Frame, Point
from venule.io.files import replacing
from venule.labels import ARTERY, UNKNOWN, VEIN
from venule.quality import Diagram, Quality
from venule.reasons import Blank
from venule.tracing.junctions import Bifurcation
from venule.tracing.trees import Segment, Tree
from venule.tracing.vasculature import Trees

STORED = {
    kind.__name__: kind
    for kind in (
        *(Analysis, Findings, Facts, Corrections, Anatomy, Measurements, Blank),
        *(Field, Frame, Circle, Point, Quality, Diagram, Landmarks, ArteryVeinCalls),
        *(Appearance, Trees, Tree, Segment, Bifurcation, Trunk),
    )
}
STEPS_PER_PX = 16  # arrays of places and widths are rounded to this
LABEL_BITS = (ARTERY, VEIN, UNKNOWN)  # a crossing is the first two together


def save_analysis(analysis: Analysis, origin: str, path: Path) -> None:
    """Write an analysis. `origin` names the photograph and the models that it came from."""
    packer = _Packer()
    content = json.dumps(
        {"origin": origin, "analysis": packer.pack(analysis)}, separators=(",", ":")
    )
    with replacing(path) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=2) as file:
        file.writestr("analysis.json", content)
        file.writestr("bytes", b"".join(packer.bytes))
        file.writestr("steps", _as_planes(np.concatenate(packer.steps)))


def load_analysis(path: Path) -> tuple[Analysis, str]:
    """A stored analysis and its origin. It lacks its settings, and a way to its pixels."""
    try:
        with ZipFile(path) as file:
            content = json.loads(file.read("analysis.json"))
            unpacker = _Unpacker(file.read("bytes"), _from_planes(file.read("steps")))
    except (OSError, BadZipFile, KeyError, EOFError, zlib.error) as error:
        raise UsageError(f"{path} is missing or damaged") from error
    return unpacker.unpack(content["analysis"]), content["origin"]


class _Packer:
    """Objects to JSON: all but a plain value becomes a list that starts with its kind."""

    def __init__(self) -> None:
        self.bytes: list[bytes] = []
        self.steps: list[np.ndarray] = []
        self._maps: list[np.ndarray] = []

    def pack(self, value: Any) -> Any:
        if type(value).__name__ in STORED:
            return [type(value).__name__, {k: self.pack(v) for k, v in _fields(value).items()}]
        if isinstance(value, dict):
            return ["dict", {key: self.pack(each) for key, each in value.items()}]
        if type(value) in (list, tuple):
            return ["list" if isinstance(value, list) else "tuple", list(map(self.pack, value))]
        if isinstance(value, complex):
            return ["complex", [value.real, value.imag]]
        if isinstance(value, np.ndarray):
            return (
                self._map(value) if value.ndim == 2 and value.itemsize == 1 else self._array(value)
            )
        return value.item() if isinstance(value, np.generic) else value

    def _map(self, image: np.ndarray) -> list:
        """An image is stored once, though the findings and the corrections may both hold it."""
        for index, known in enumerate(self._maps):
            if image is known:
                return ["again", index]
        self._maps.append(image)
        if image.dtype != np.uint8:
            return ["map", self._array(image)]
        layers = [list(map(self._array, code)) for code in _chain_codes(image)]
        return ["labels", [image.shape, layers]]

    def _array(self, array: np.ndarray) -> list:
        if array.itemsize == 1:
            self.bytes.append(array.tobytes())
        else:
            numbers = array
            if array.dtype.kind == "c":
                numbers = np.column_stack([array.real, array.imag])
            if array.dtype.kind in "fc":
                numbers = np.rint(numbers * STEPS_PER_PX)
            numbers = numbers.astype(np.int32)
            for _ in range(_differences(array.dtype)):
                numbers[1:] = numbers[1:] - numbers[:-1]
            self.steps.append(numbers.ravel())
        return ["array", [array.dtype.name, array.shape]]


class _Unpacker:
    """Undoes `_Packer`, taking the arrays from the streams in the order that they were put in."""

    def __init__(self, raw: bytes, steps: np.ndarray) -> None:
        self._bytes, self._steps = np.frombuffer(raw, np.uint8), steps
        self._maps: list[np.ndarray] = []

    def unpack(self, packed: Any) -> Any:
        if not isinstance(packed, list):
            return packed
        kind, content = packed
        match kind:
            case "dict":
                return {key: self.unpack(each) for key, each in content.items()}
            case "list":
                return list(map(self.unpack, content))
            case "tuple":
                return tuple(map(self.unpack, content))
            case "complex":
                return complex(*content)
            case "array":
                return self._array(np.dtype(content[0]), content[1])
            case "again":
                return self._maps[content]
            case "map" | "labels":
                self._maps.append(self.unpack(content) if kind == "map" else self._labels(*content))
                return self._maps[-1]
        return STORED[kind](**self.unpack(["dict", content]))

    def _labels(self, shape: list[int], layers: list) -> np.ndarray:
        labels = np.zeros(shape, np.uint8)
        for bit, chain_code in zip(LABEL_BITS, layers, strict=True):
            layer = np.zeros(shape, np.uint8)
            cv2.drawContours(layer, _outlines(*map(self.unpack, chain_code)), -1, bit, cv2.FILLED)
            labels |= layer
        return labels

    def _array(self, dtype: np.dtype, shape: list[int]) -> np.ndarray:
        if dtype.itemsize == 1:
            count = prod(shape)
            taken, self._bytes = self._bytes[:count], self._bytes[count:]
            return taken.view(dtype).reshape(shape)
        shape = [*shape, 2] if dtype.kind == "c" else shape
        count = prod(shape)
        taken, self._steps = self._steps[:count], self._steps[count:]
        numbers: np.ndarray = taken.reshape(shape)
        for _ in range(_differences(dtype)):
            numbers = numbers.cumsum(axis=0)
        if dtype.kind == "c":
            return numbers @ np.array([1, 1j]) / STEPS_PER_PX
        return (numbers / STEPS_PER_PX if dtype.kind == "f" else numbers).astype(dtype)


def _differences(dtype: np.dtype) -> int:
    """How often an array is differenced to make its numbers small. Centrelines are smooth."""
    return 2 if dtype.kind == "c" else 1


def _chain_codes(labels: np.ndarray) -> list[tuple[np.ndarray, ...]]:
    left, top, columns, rows = cv2.boundingRect(labels)
    box = labels[top : top + rows, left : left + columns]
    return [_chain_code(box & bit, (left, top)) for bit in LABEL_BITS]


def _chain_code(mask: np.ndarray, corner: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """A mask's outlines, which give it back exactly: their starts, lengths and moves."""
    outlines = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE, offset=corner)[0]
    points = np.concatenate([np.zeros((0, 1, 2), np.int32), *outlines])[:, 0]
    lengths = np.array([len(each) for each in outlines], np.int32)
    firsts = lengths.cumsum() - lengths
    moves = np.diff(points, axis=0, prepend=0)
    moves[firsts] = 0
    return points[firsts], lengths, (3 * moves[:, 0] + moves[:, 1] + 4).astype(np.uint8)


def _outlines(starts: np.ndarray, lengths: np.ndarray, moves: np.ndarray) -> list[np.ndarray]:
    """Undo `_chain_code`."""
    walked = (np.column_stack(np.divmod(moves, 3)).astype(np.int32) - 1).cumsum(0, np.int32)
    firsts = lengths.cumsum() - lengths
    points = walked + np.repeat(starts - walked[firsts], lengths, axis=0)
    return np.split(points, firsts)[1:]


def _as_planes(numbers: np.ndarray) -> bytes:
    """Signed numbers as 0, -1, 1, -2, ..., by planes of bytes: for small ones, three are empty."""
    folded = ((numbers << 1) ^ (numbers >> 31)).astype("<u4")
    return folded.view(np.uint8).reshape(-1, 4).T.tobytes()


def _from_planes(content: bytes) -> np.ndarray:
    folded = np.frombuffer(content, np.uint8).reshape(4, -1).T.ravel().view("<i4")
    return (folded >> 1) ^ -(folded & 1)


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, tuple):
        return value._asdict()  # type: ignore[attr-defined]
    stored = (each for each in dataclasses.fields(value) if each.metadata.get("stored", True))
    return {each.name: getattr(value, each.name) for each in stored}
