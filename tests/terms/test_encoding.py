import random

import pyarrow as pa
import pytest

from mediator.terms.encoding import decode, encode, encode_array


@pytest.mark.parametrize(
    ("text", "encoded"),
    [
        ("L'Île 5%/x", "L%27Île%205%25%2Fx"),
        ("a-b_c.d~e", "a-b_c.d~e"),
        ("葉篤正😀", "葉篤正😀"),
        ("\x00\\\x7f\x80\ue000\ufffd\U0001fffe", "%00%5C%7F%C2%80%EE%80%80%EF%BF%BD%F0%9F%BF%BE"),
        ("", ""),
    ],
)
def test_both_ways(text, encoded):
    assert encode(text) == encoded
    assert decode(encoded) == text


@pytest.mark.parametrize("text", ["%2f", "%41", "%C3%8E", "a b", "a/b", "%", "%2", "%FF", "\ud800"])
def test_text_that_encode_never_gives(text):
    assert decode(text) is None


@pytest.mark.parametrize("rows", [0, 5, 2000])
@pytest.mark.parametrize("alphabet", ["ab1-", "aé😀", "a \\%é\x9f\xa0\ud7ff\uf8ff\U000e0fff\U000e1000"])
def test_arrays_agree_with_single_values(rows, alphabet):
    rng = random.Random(rows)
    texts = [None if rng.random() < 0.1 else "".join(rng.choices(alphabet, k=2)) for _ in range(rows)]
    sliced = pa.array(["/", *texts, "/"])[1:-1]
    assert encode_array(sliced).to_pylist() == [text and encode(text) for text in texts]
