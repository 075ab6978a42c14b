"""Reads a network's weights back from its ONNX files, to the seven bits that they keep."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import onnx
import torch
from torch import Tensor

from nl_frontend.training.network import BOOST

_ROUNDED = ("_quantized", "_scale", "_zero_point")


def weights(folder: Path) -> dict[str, Tensor]:
    """As `Network.state_dict` names them."""
    return {
        f"{part}.{name}": weight
        for part in ("reader", "walker")
        for name, weight in _named(onnx.load(folder / f"{part}.onnx").graph)
    }


def _named(graph: onnx.GraphProto) -> Iterator[tuple[str, Tensor]]:
    """The exporter keeps a weight's name unless it rearranges it. Then the node's name tells its module."""
    stored = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    yield from ((name, x) for name, x in stored.items() if "::" not in name and not name.endswith(_ROUNDED))

    def exact(rounded: str) -> Tensor:
        name = rounded.removesuffix("_quantized")
        shifted = stored[rounded].float() - stored[f"{name}_zero_point"].unsqueeze(-2)
        return shifted * stored[f"{name}_scale"].unsqueeze(-2)

    for node in graph.node:
        steps = node.name.split("/")[1:]
        module = ".".join(step for step, following in pairwise(steps) if not following.startswith(f"{step}."))
        if node.op_type == "MatMulInteger":
            weight = exact(node.input[1])
            yield (f"{module}.weight", weight.T) if module else ("piece_facts", weight)
        elif node.op_type == "Pad" and node.input[0] in stored:
            yield "biases", stored[node.input[0]].T / BOOST
        elif node.op_type == "DynamicQuantizeLSTM":
            biases = stored[node.input[3]][0].chunk(2)
            for side, rounded, bias in zip(("ih", "hh"), node.input[1:3], biases, strict=True):
                yield f"{module}.weight_{side}_l0", _in_torch_order(exact(rounded)[0].T)
                yield f"{module}.bias_{side}_l0", _in_torch_order(bias)


def _in_torch_order(gates: Tensor) -> Tensor:
    entry, output, forget, cell = gates.chunk(4)
    return torch.cat([entry, forget, cell, output])
