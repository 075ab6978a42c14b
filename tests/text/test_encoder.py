import os
import subprocess
import sys

import numpy as np
import pytest

from mediator.errors import ConfigError
from mediator.text import encoder


def test_meaning_counts_for_more_than_spelling():
    physician, doctor, physics = encoder.encode(["physician", "doctor", "physics"])
    assert physician @ doctor > physician @ physics + 0.2


def test_rows_follow_the_texts_whatever_their_length():
    texts = ["date of birth", "", "word " * 1000, "ward", "date of birth"]
    vectors = encoder.encode(texts)
    alone = np.vstack([encoder.encode([text]) for text in texts])
    assert (vectors * alone).sum(axis=1) == pytest.approx(1, abs=0.02)
    assert encoder.encode([]).shape == (0, encoder.DIMENSIONS)


def test_a_named_folder_must_hold_the_model(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIATOR_ENCODER", str(tmp_path))
    with pytest.raises(ConfigError, match=r"lacks the file tokenizer\.json"):
        encoder.model_file("tokenizer.json")


def encode_offline(home, **variables):
    """Runs in a new process, with an empty cache and the hub switched off."""
    program = "from mediator.text.encoder import encode; print(encode(['ward']).shape)"
    environment = os.environ | {"HF_HUB_CACHE": str(home), "HF_HUB_OFFLINE": "1"} | variables
    return subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True)


def test_with_no_network_the_message_says_what_to_do(tmp_path):
    assert "name that folder in the environment variable MEDIATOR_ENCODER" in encode_offline(tmp_path).stderr


def test_a_folder_needs_no_network(tmp_path):
    encoder.encode(["ward"])
    folder = encoder.model_file("tokenizer.json").parent
    assert encode_offline(tmp_path, MEDIATOR_ENCODER=str(folder)).stdout == "(1, 384)\n"
