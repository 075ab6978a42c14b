"""What tells whether a word that a query leaves out was a condition, or only a way of speaking."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mediator.text.english import stem
from mediator.text.lexicon import everyday
from nl_frontend.candidates import runtime
from nl_frontend.decline.leftovers import Leftovers, harmless
from nl_frontend.form import Aggregate, Candidate, Comparison, Order
from nl_frontend.languages import Token
from nl_frontend.link import SURE
from nl_frontend.schema import Attribute
from nl_frontend.words import word_lists

SIGNS = (
    "used", "linked elsewhere", "stored value", "capital", "harmless", "verb", "verb between", "graded",
    "rare", "after article", "after preposition", "after number", "before used", "last", "beside unlinked",
    "near used", "near unlinked", "has unlinked", "unlinked share", "confidence", "answerable", "constant",
)  # fmt: skip


def suspects(leftovers: Leftovers) -> list[int]:
    tokens = leftovers.linked.tokens
    return [
        place for place, token in enumerate(tokens) if token.kind == "word" and leftovers.used[place] < SURE
    ]


def signs(leftovers: Leftovers, candidate: Candidate) -> NDArray[np.float64]:
    """A row for each of the `suspects`, and a column for each of `SIGNS`."""
    linked, used, places = leftovers.linked, leftovers.used, suspects(leftovers)
    tokens = linked.tokens
    labelled, stored = ([0.0] * len(tokens) for _ in range(2))
    for scores, found in ((labelled, linked.links), (stored, [x for x in linked.values if x.attribute])):
        for each in found:
            scores[each.start : each.end] = [max(x, each.score) for x in scores[each.start : each.end]]
    bare = {x for x in places if max(used[x], labelled[x], stored[x]) < 0.3 and not _is_harmless(tokens[x])}

    # What the form has and no word names may be what an unlinked word meant.
    named = {link.item for link in linked.links if link.score > 0.6}
    named |= {value.attribute for value in leftovers.values if value.attribute and value.end}
    unnamed = leftovers.items - named
    guessed = [label for item in unnamed for label in item.labels[:2]]
    guessed += (value.text for value in leftovers.values if value.kind == "text" and not value.end)
    words = [tokens[place].text.lower() for place in places]
    near_used = _nearness(words, [item.labels[0] for item in leftovers.items])
    near_unnamed = _nearness(words, guessed)
    compares = any(isinstance(part, Order | Comparison | Aggregate) for part in leftovers.parts)

    def row(number: int, place: int) -> Iterator[float]:
        token = tokens[place]
        before = tokens[place - 1] if place else token
        later = [x for x in range(place + 1, len(tokens)) if tokens[x].kind != "mark"]
        is_verb = token.text.endswith(("ed", "ing")) or before.text.lower() in word_lists()["before_verb"]
        yield used[place]
        yield max(labelled[place] - used[place], 0)
        yield max(stored[place] - used[place], 0) * (labelled[place] < SURE)
        yield place > 0 and token.typed[:1].isupper()
        yield _is_harmless(token)
        yield is_verb
        yield is_verb and any(used[x] > 0.5 for x in later[:4])
        yield compares and token.text.endswith(("er", "est")) and not used[place]
        yield not everyday(token.text.lower())
        yield before.text.lower() in word_lists()["before_noun"]
        yield before.text.lower() in word_lists()["before_object"]
        yield before.kind == "number"
        yield bool(later) and used[place + 1] > 0.5
        yield not later
        yield place - 1 in bare or place + 1 in bare
        yield near_used[number]
        yield near_unnamed[number]
        yield any(isinstance(item, Attribute) and not item.naming for item in unnamed)
        yield len(bare) / sum(each.kind == "word" for each in tokens)
        yield math.log(candidate.confidence + 0.01)
        yield math.log(candidate.answerable + 0.01)
        yield 1

    rows = [list(row(number, place)) for number, place in enumerate(places)]
    return np.array(rows, np.float64).reshape(-1, len(SIGNS))


def _is_harmless(token: Token) -> bool:
    return stem(token.text) in harmless()


def _nearness(words: Sequence[str], labels: Sequence[str]) -> NDArray[np.float32]:
    """For each word, the cosine to the nearest label or word of a label, by the generator's word vectors."""
    targets = list({*labels, *(word for label in labels for word in label.split())})
    if not words or not targets:
        return np.zeros(len(words), np.float32)
    return np.asarray((_vectors(words) @ _vectors(targets).T).max(1))


def _vectors(texts: Sequence[str]) -> NDArray[np.float32]:
    model = runtime.model(runtime.FOLDER)
    pieces = [list(model.spelling(text)) for text in texts]
    sums = np.array([(model.words[each] * model.scales[each]).sum(0) for each in pieces], np.float32)
    return np.asarray(sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9))
