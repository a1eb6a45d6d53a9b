"""The eight-bit copy of a network, which a CPU runs in about half the time."""

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

from venule.io.files import replacing
from venule.models import EIGHT_BIT_FILE, NETWORK_FILE

# What stands between the convolutions of a U-Net.
INNER_OPERATORS = ("Relu", "Add", "Transpose", "Gather")
MOST_ERROR = 0.1  # summed over the outputs, as a share of their sum; about 0.03 is usual


class _Calibration(quantization.CalibrationDataReader):
    def __init__(self, name: str, batches: Sequence[np.ndarray]) -> None:
        self.feeds = iter([{name: batch} for batch in batches])

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def write_eight_bit_copy(folder: Path, batches: Sequence[np.ndarray]) -> None:
    """Quantise a model folder's network, unless that would change its output.

    Args:
        folder: Holds the float network, and gets the copy.
        batches: Typical inputs, from which the range of each layer is taken.
    """
    with TemporaryDirectory() as scratch:
        folded, copy = Path(scratch, "folded.onnx"), Path(scratch, "copy.onnx")
        exact = _session(folder / NETWORK_FILE, save_folded_as=folded)
        name = exact.get_inputs()[0].name
        logging.disable(logging.WARNING)  # its advice to fold the network, which is done
        try:
            quantization.quantize_static(
                folded,
                copy,
                _Calibration(name, batches),
                nodes_to_quantize=_inner_nodes(onnx.load(folded).graph),
                activation_type=quantization.QuantType.QUInt8,
                per_channel=True,
                # Without VNNI, two products are summed in 16 bits. Weights of 7 cannot overflow.
                reduce_range=True,
            )
        finally:
            logging.disable(logging.NOTSET)
        wanted, got = (each.run(None, {name: batches[0]})[0] for each in (exact, _session(copy)))
        if abs(got - wanted).sum() < MOST_ERROR * abs(wanted).sum():
            with replacing(folder / EIGHT_BIT_FILE) as target:
                target.write_bytes(copy.read_bytes())


def _inner_nodes(graph: onnx.GraphProto) -> list[str]:
    """The nodes inside the U-Nets. What is done with their logits stays in float."""
    names, outputs = [], set()
    for node in graph.node:
        if node.op_type == "Conv" or (node.op_type in INNER_OPERATORS and node.input[0] in outputs):
            names.append(node.name)
            outputs.update(node.output)
    return names


def _session(path: Path, save_folded_as: Path | None = None) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3  # errors only
    if save_folded_as:  # batch norms go into their convolutions, and nothing fits one CPU only
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(save_folded_as)
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
