"""The sentence encoder: all-MiniLM-L6-v2 with 8-bit weights, run by ONNX Runtime."""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mediator.errors import ConfigError

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "MEDIATOR_ENCODER"
DIMENSIONS = 384
MOST_TOKENS = 128
"""The length that the model was trained on. The rest of a longer text is not read."""

_WEIGHTS = "onnx/model_quantized.onnx"
_VOCABULARY = "tokenizer.json"
_TOKENS_PER_BATCH = 512

Vectors = NDArray[np.float32]


def encode(texts: Sequence[str]) -> Vectors:
    """One row of length 1 for each text, so that a dot product is a cosine.

    The model rounds by the range of a whole batch, so a text's vector varies a little with its company.
    """
    rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
    vectors = np.empty((len(rows), DIMENSIONS), np.float32)
    for places, tokens in _batches(list(rows)):
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        vectors[places] = _model().run(None, inputs)[0].mean(axis=1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors[[rows[text] for text in texts]]


def _batches(texts: list[str]) -> Iterator[tuple[list[int], NDArray[np.int64]]]:
    """Texts of the same length go together, so nothing is spent on padding."""
    tokens = [tokenizer().encode(text).ids for text in texts]
    by_length = sorted(range(len(texts)), key=lambda place: len(tokens[place]))
    for length, group in groupby(by_length, lambda place: len(tokens[place])):
        places, size = list(group), _TOKENS_PER_BATCH // length
        for start in range(0, len(places), size):
            batch = places[start : start + size]
            yield batch, np.array([tokens[place] for place in batch], np.int64)


@cache
def tokenizer() -> "CompiledTokenizer":
    from tokenizers import Tokenizer, Truncation

    loaded = Tokenizer.from_file(model_file(_VOCABULARY))
    loaded.padding = None
    loaded.truncation = Truncation(max_length=MOST_TOKENS)
    return loaded.compile()


@cache
def _model() -> Any:
    return onnx_session(model_file(_WEIGHTS))


def onnx_session(model: Path) -> Any:
    """Loads an ONNX model. Import the runtime nowhere else: left alone, it reports usage to its maker."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, as the library loads
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # queries need the cores
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def model_file(name: str) -> Path:
    """A file of the model, from the user's folder, else the hub's cache, else the hub."""
    if folder := os.environ.get(FOLDER_VARIABLE):
        path = Path(folder, name).expanduser()
        if not path.is_file():
            raise ConfigError(f"{FOLDER_VARIABLE} names {folder}, which lacks the file {name} of {MODEL}")
        return path

    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(MODEL, name), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(MODEL, name))
    except OSError as error:
        raise ConfigError(
            f"the language model {MODEL} is not on this machine and could not be downloaded "
            f"({type(error).__name__}). Connect once, or copy its files {_VOCABULARY} and {_WEIGHTS} "
            f"into a folder and name that folder in the environment variable {FOLDER_VARIABLE}"
        ) from error
