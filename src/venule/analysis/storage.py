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
        *(Trees, Tree, Segment, Bifurcation, Trunk),
    )
}
STEPS_PER_PX = 32  # arrays of places and widths are rounded to this
LABEL_BITS = (ARTERY, VEIN, UNKNOWN)  # a crossing is the first two together


def save_analysis(analysis: Analysis, origin: str, path: Path) -> None:
    """Write an analysis. `origin` names the photograph and the models that it came from."""
    packer = _Packer()
    content = json.dumps({"origin": origin, "analysis": packer.pack(analysis)})
    with replacing(path) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=4) as file:
        file.writestr("analysis.json", content)
        file.writestr("bytes", b"".join(packer.bytes))
        # Small steps, sorted into planes of bytes, compress to about a byte each.
        steps = np.concatenate([np.zeros(0, "<i4"), *packer.steps], dtype="<i4")
        file.writestr("steps", steps.view(np.uint8).reshape(-1, 4).T.tobytes())


def load_analysis(path: Path) -> tuple[Analysis, str]:
    """A stored analysis and its origin. It lacks its settings, and a way to its pixels."""
    try:
        with ZipFile(path) as file:
            content = json.loads(file.read("analysis.json"))
            planes = np.frombuffer(file.read("steps"), np.uint8).reshape(4, -1)
            unpacker = _Unpacker(file.read("bytes"), planes.T.ravel().view("<i4"))
    except (OSError, BadZipFile, KeyError, zlib.error) as error:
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
        # A mask's outlines give it back exactly, in a tenth of the room that its pixels take.
        layers = []
        for bit in LABEL_BITS:
            outlines = cv2.findContours(image & bit, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
            points = np.concatenate([np.zeros((0, 1, 2), np.int32), *outlines])[:, 0]
            layers.append([self._array(points), [len(each) for each in outlines]])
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
        for bit, (points, lengths) in zip(LABEL_BITS, layers, strict=True):
            outlines = np.split(self.unpack(points), np.cumsum(lengths)[:-1].astype(int))
            if lengths:
                layer = np.zeros(shape, np.uint8)
                cv2.drawContours(layer, outlines, -1, bit, cv2.FILLED)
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
        numbers = taken.reshape(shape).cumsum(axis=0)
        if dtype.kind == "c":
            return numbers @ np.array([1, 1j]) / STEPS_PER_PX
        return (numbers / STEPS_PER_PX if dtype.kind == "f" else numbers).astype(dtype)


def _fields(value: Any) -> dict[str, Any]:
    if isinstance(value, tuple):
        return value._asdict()  # type: ignore[attr-defined]
    stored = (each for each in dataclasses.fields(value) if each.metadata.get("stored", True))
    return {each.name: getattr(value, each.name) for each in stored}
