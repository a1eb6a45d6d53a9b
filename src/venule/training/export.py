"""Networks to model folders and back. The ONNX file is also the trainable form."""

import json
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import numpy_helper
from onnxscript.optimizer import remove_unused_nodes
from torch import Tensor, nn

import venule
from venule.anatomy.preparation import SIDE_MULTIPLE_PX
from venule.errors import UsageError
from venule.io.files import replacing
from venule.models import CARD_FILE, FORMAT_VERSION, NETWORK_FILE, Model
from venule.training.loop import Run, Scores

TOLERANCE = 2e-3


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


def load_weights(network: nn.Module, model: Model) -> None:
    stored = {each.name: each for each in onnx.load(model.folder / NETWORK_FILE).graph.initializer}
    state = {}
    for name, tensor in network.state_dict().items():
        if name.endswith("num_batches_tracked"):
            state[name] = tensor
        elif name in stored and tuple(stored[name].dims) == tensor.shape:
            state[name] = torch.tensor(numpy_helper.to_array(stored[name]))
        else:
            raise UsageError(f"{model.folder} was trained by another recipe: it lacks {name}")
    network.load_state_dict(state)


def save_model(
    network: nn.Module,
    kind: str,
    settings: dict[str, Any],
    run: Run,
    folders: Sequence[Path],
    scores: Scores,
    start: Model | None,
    side_px: int | None = None,
) -> None:
    """Write a network and its card. It takes batches of `side_px`, else one image of any size."""
    if side_px:
        shape, free_axes = (2, 3, side_px, side_px), {0: torch.export.Dim("batch")}
    else:
        shape = (1, 3, 128, 160)
        free_axes = {
            axis: SIDE_MULTIPLE_PX * torch.export.Dim(f"n{axis}", min=2) for axis in (2, 3)
        }
    export_onnx(network, torch.randn(shape), run.out / NETWORK_FILE, free_axes)
    leg = {
        "command": run.command,
        "data": ["/".join(folder.resolve().parts[-2:]) for folder in folders],
        "seed": run.seed,
        "venule": venule.__version__,
        "validation": {name: round(score, 4) for name, score in scores.items()},
    }
    inherited = start.card if start else {}
    card: dict[str, Any] = {
        "kind": kind,
        "format_version": FORMAT_VERSION,
        "settings": settings,
        **{key: inherited[key] for key in ("terms", "credit") if key in inherited},
        "training": [*inherited.get("training", []), leg],
    }
    with replacing(run.out / CARD_FILE) as scratch:
        scratch.write_text(json.dumps(card, indent=2) + "\n")
