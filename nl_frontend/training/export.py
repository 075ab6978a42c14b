"""Writes the network as ONNX with 8-bit weights."""

import os
import tempfile
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from nl_frontend.candidates.runtime import READER_INPUTS, READER_OUTPUTS, WALKER_INPUTS
from nl_frontend.training.layers import PIECE_WIDTH, WIDTH
from nl_frontend.training.network import Network


def save_words(words: Tensor, folder: Path) -> None:
    """The word vectors, which training leaves as they are."""
    scales = words.abs().amax(1, keepdim=True) / 63
    vectors = (words / scales).round().to(torch.int8)
    np.savez_compressed(folder / "words.npz", vectors=vectors.numpy(), scales=scales.numpy())


def export(network: Network, folder: Path) -> None:
    network = network.cpu().eval()
    pieces, rows, options, walks = 11, 7, 5, 3
    scene = (
        torch.zeros(1, pieces, PIECE_WIDTH),
        torch.arange(pieces)[None] % rows,
        torch.zeros(1, rows, dtype=torch.int32),
        torch.zeros(1, rows, rows, dtype=torch.int32),
        torch.zeros(1, options, 3, dtype=torch.int64),
    )
    varying = [[1], [1], [1], [1, 2], [1]]
    _write(
        network.reader,
        scene,
        dict(zip(READER_INPUTS, varying, strict=True)),
        READER_OUTPUTS,
        folder / "reader.onnx",
    )
    steps = (
        *(each.detach() for each in network.reader(*scene)[:5]),
        torch.zeros(walks, 1, WIDTH),
        torch.zeros(walks, 1, 2, dtype=torch.int64),
        torch.zeros(walks, 1, options, dtype=torch.int32),
        torch.zeros(4, walks, WIDTH),
    )
    varying = [[1], [1], [3], [1], [1, 2], [0], [0], [0, 2], [1]]
    _write(
        network.walker,
        steps,
        dict(zip(WALKER_INPUTS, varying, strict=True)),
        ("scores", "after"),
        folder / "walker.onnx",
    )


def _write(
    module: nn.Module,
    sample: tuple[Tensor, ...],
    varying: dict[str, list[int]],
    outputs: tuple[str, ...],
    path: Path,
) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads
    from onnxruntime.quantization import quantize_dynamic

    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's, about every shape that it reads
        exact = Path(scratch, path.name)
        axes = {name: {axis: f"{name}_{axis}" for axis in each} for name, each in varying.items()}
        torch.onnx.export(
            module,
            sample,
            exact,
            input_names=list(varying),
            output_names=list(outputs),
            dynamic_axes=axes,
            dynamo=False,
        )
        # Seven bits, because processors without VNNI overflow on eight.
        quantize_dynamic(exact, path, ["MatMul", "LSTM"], per_channel=True, reduce_range=True)
