"""What tells whether a word that a query leaves out was a condition, or only a way of speaking."""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from mediator.text.english import stem
from mediator.text.lexicon import everyday
from nl_frontend.candidates import runtime
from nl_frontend.decline.leftovers import Leftovers, is_harmless, scores
from nl_frontend.decline.substitutes import substituted
from nl_frontend.form import Aggregate, Candidate, Comparison, Edge, Missing, Order
from nl_frontend.languages.language import english
from nl_frontend.link import SURE
from nl_frontend.schema import Attribute, Class, Item, Relation
from nl_frontend.words import word_lists


def suspects(leftovers: Leftovers) -> list[int]:
    """The words that nothing in the form surely stands for."""
    tokens, used = leftovers.linked.tokens, leftovers.used
    return [place for place, token in enumerate(tokens) if token.kind == "word" and used[place] < SURE]


class Signs:
    def __init__(self, leftovers: Leftovers, candidate: Candidate) -> None:
        self._leftovers, self._candidate = leftovers, candidate
        linked = leftovers.linked
        self._tokens, self._used = linked.tokens, leftovers.used
        self._labelled = scores(linked, linked.links)
        self._stored = scores(linked, [value for value in linked.values if value.attribute])
        self._places = suspects(leftovers)
        self._bare = [
            place
            for place in self._places
            if max(self._used[place], self._labelled[place], self._stored[place]) < 0.3
            and not is_harmless(self._tokens[place].text)
        ]
        # What the form has and no word names may be what an unlinked word meant.
        named: set[Item] = {link.item for link in linked.links if link.score > 0.45}
        named |= {value.attribute for value in leftovers.values if value.attribute and value.end}
        self._unnamed = [item for item in leftovers.items - named if not isinstance(item, Relation)]
        labels = [label for item in self._unnamed for label in item.labels[:2]]
        self._near = {at: _nearness(self._tokens[at].text.lower(), labels) for at in self._places}
        self._substitutes = [substituted(linked.tokens, x) for x in (leftovers.items, self._unnamed)]
        self._bare = [place for place in self._bare if place not in self._substitutes[1]]
        self._runs = sum(place - 1 not in self._bare for place in self._bare)
        own = [link for link in linked.links if link.item in leftovers.items]
        sure = {link.item for link in own if link.score >= SURE}
        self._only = scores(linked, [link for link in own if link.item not in sure])
        """How well each word is linked to an item of the form that no word surely names."""

    def rows(self) -> list[list[float]]:
        """One for each of the `suspects`."""
        whole = list(self._of_question())
        signs = (self._of_links, self._of_stand_ins, self._of_word, self._of_place, self._of_network)
        return [[*(sign for of in signs for sign in of(place)), *whole] for place in self._places]

    def _of_network(self, place: int) -> Iterator[float]:
        yield self._candidate.accounted[place] if self._candidate.accounted else 0.5
        yield self._candidate.foreign[place] if self._candidate.foreign else 0.5

    def _of_stand_ins(self, place: int) -> Iterator[float]:
        """A synonym stands for an item that no other word names. A dropped condition has none left."""
        yield 2 * self._near[place]
        yield self._near[place] - max((self._near[x] for x in self._bare if x != place), default=0)
        yield sum(place in each for each in self._substitutes)
        yield self._only[place]
        yield max(self._only[max(place - 1, 0) : place] + self._only[place + 1 : place + 2], default=0)
        yield len(self._unnamed) - self._runs

    def _of_question(self) -> Iterator[float]:
        parts = self._leftovers.parts
        yield any(isinstance(item, Attribute) and not item.naming for item in self._unnamed)
        yield any(isinstance(item, Class) for item in self._unnamed)
        yield any(isinstance(part, Edge) for part in parts)
        yield any(isinstance(part, Comparison) for part in parts)
        yield any(value.attribute and not value.end for value in self._leftovers.values)  # a guessed code
        yield any(isinstance(part, Missing) for part in parts) and not any(
            x.role == "not" for x in self._tokens
        )
        yield min(len(self._bare), 3) / 3
        yield self._candidate.confidence
        answerable = min(max(self._candidate.answerable, 1e-4), 1 - 1e-4)
        yield math.log(answerable / (1 - answerable)) / 5

    def _of_links(self, place: int) -> Iterator[float]:
        word = self._tokens[place].text.lower()
        yield self._used[place]
        yield max(self._labelled[place] - self._used[place], 0)
        yield max(self._stored[place] - self._used[place], 0) * (self._labelled[place] < SURE)
        yield place in self._bare
        labels = [item.labels[0] for item in self._leftovers.items]
        yield 2 * _nearness(word, labels)
        known = [*english().function_words, *(each for label in labels for each in label.split())]
        yield not everyday(word) and bool(process.extractOne(word, known, scorer=fuzz.ratio, score_cutoff=75))

    def _of_word(self, place: int) -> Iterator[float]:
        token = self._tokens[place]
        word, root = token.text.lower(), stem(token.text)
        yield is_harmless(word)
        yield place > 0 and token.typed[:1].isupper()
        yield not everyday(word)
        yield word.endswith(("ed", "ing"))
        yield word.endswith("s")
        yield _has_form(root, "ing") and (_has_form(root, "ed") or not _has_form(root, "er"))
        yield _has_form(re.sub("(er|est)$", "", word), "est") and any(
            isinstance(part, Order | Comparison | Aggregate) for part in self._leftovers.parts
        )

    def _of_place(self, place: int) -> Iterator[float]:
        tokens, used, words = self._tokens, self._used, word_lists()
        before = tokens[place - 1] if place else tokens[place]
        later = [x for x in range(place + 1, len(tokens)) if tokens[x].kind != "mark"]
        content = [x for x in later if tokens[x].kind != "function"]
        for kind in ("before_verb", "before_noun", "before_object"):
            yield before.text.lower() in words[kind]
        yield before.kind == "number"
        yield before.role in ("most", "least", "average", "sum", "count", "each")
        yield place > 0 and used[place - 1] > 0.5
        yield any(score > 0.5 for score in used[:place])
        yield any(score > 0.5 for score in used[place + 1 :])
        yield bool(later) and used[later[0]] > 0.5
        yield bool(content) and used[content[0]] > 0.5
        yield bool(later) and tokens[later[0]].text.lower() in ("of", "and")
        yield not later
        yield place - 1 in self._bare or place + 1 in self._bare


def _has_form(root: str, ending: str) -> bool:
    """Whether the ending makes a common word, which tells a verb or an adjective."""
    stems = (root, root + root[-1:], root[:-1] + "y" if root.endswith("i") else root.removesuffix("e"))
    return any(everyday(each + ending) for each in stems)


def _nearness(word: str, labels: Sequence[str]) -> float:
    """The cosine to the nearest label or word of a label, by the generator's word vectors."""
    targets = {*labels, *(each for label in labels for each in label.split())}
    return max((float(_vector(word) @ _vector(target)) for target in targets), default=0.0)


def _vector(text: str) -> NDArray[np.float32]:
    model = runtime.model(runtime.FOLDER)
    pieces = list(model.spelling(text))
    total = (model.words[pieces] * model.scales[pieces]).sum(0, np.float32)
    return np.asarray(total / (np.linalg.norm(total) + 1e-9))
