"""Networks to model folders and back. The ONNX file is also the trainable form."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import numpy_helper
from onnxscript.optimizer import remove_unused_nodes
from torch import Tensor, nn

from venule.anatomy.preparation import SIDE_MULTIPLE_PX
from venule.errors import UsageError
from venule.io.files import replacing
from venule.models import EIGHT_BIT_FILE, NETWORK_FILE, Model

TOLERANCE = 2e-3
HALVED_WEIGHT = "parametrizations.weight.original"


def export_onnx(
    network: nn.Module, example: Tensor, path: Path, free_axes: dict[int, Any] | None = None
) -> None:
    """Write a network whose output ONNX Runtime was seen to reproduce on `example`.

    Nothing is folded, so that every weight keeps its name and can be loaded for more training.
    """
    network = network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # the exporter's remarks on its own internals
        program = torch.onnx.export(
            network,
            (example,),
            dynamic_shapes=(free_axes,),
            opset_version=18,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    graph = model.graph
    del graph.value_info[:]
    # A missing bias is exported as computed zeros, which keeps batch norm from being fused on load.
    computed = {name for node in graph.node if node.op_type == "Expand" for name in node.output}
    for node in graph.node:
        if node.op_type == "Conv" and node.input[-1] in computed:
            del node.input[-1]
    remove_unused_nodes(model)
    graph = model.graph  # a new one
    # The exporter's notes are stack traces, with the paths of this machine in them.
    inner = [node for function in model.functions for node in function.node]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer, *inner):
        del part.metadata_props[:]
    content = model.SerializeToString()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
    exported = session.run(None, {graph.input[0].name: example.numpy()})[0]
    with torch.no_grad():
        np.testing.assert_allclose(exported, network(example), rtol=TOLERANCE, atol=TOLERANCE)
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def export_network(network: nn.Module, out: Path, side_px: int | None = None) -> None:
    """Write a folder's network. It takes batches of `side_px`, else one image of any size."""
    if side_px:
        shape, free_axes = (2, 3, side_px, side_px), {0: torch.export.Dim("batch")}
    else:
        shape = (1, 3, 128, 160)
        free_axes = {
            axis: SIDE_MULTIPLE_PX * torch.export.Dim(f"n{axis}", min=2) for axis in (2, 3)
        }
    (out / EIGHT_BIT_FILE).unlink(missing_ok=True)  # it was the copy of another network
    export_onnx(network, torch.randn(shape), out / NETWORK_FILE, free_axes)


def load_weights(network: nn.Module, model: Model) -> None:
    """Give a network a model's weights. It may be wider than the model, and still acts the same."""
    initializers = onnx.load(model.folder / NETWORK_FILE).graph.initializer
    # The gate's weights are stored in 16 bits, under a longer name.
    stored = {each.name.replace(HALVED_WEIGHT, "weight"): each for each in initializers}
    state = network.state_dict()
    for name, fresh in state.items():
        if name.endswith("num_batches_tracked"):
            continue
        if name not in stored or any(np.greater(stored[name].dims, fresh.shape)):
            raise UsageError(f"{model.folder} was trained by another recipe: it lacks {name}")
        state[name] = _grown(torch.tensor(numpy_helper.to_array(stored[name])), fresh)
    network.load_state_dict(state)


def _grown(trained: Tensor, fresh: Tensor) -> Tensor:
    """A layer with as many channels as `fresh`, in which the trained ones ignore any new ones."""
    grown = fresh.clone()
    if fresh.ndim > 1:
        grown *= trained.std() / fresh.std().clamp(min=1e-12)
        grown[: len(trained)] = 0
    grown[tuple(map(slice, trained.shape))] = trained
    return grown
