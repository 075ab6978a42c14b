"""Chooses the senses of two or three neighbours together, where they make one of the schema's labels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product

from mediator.text.english import STOP_WORDS
from nl_frontend.languages.patterns import Groups, Pattern
from nl_frontend.languages.tokens import Token, extent
from nl_frontend.languages.vocabulary import Vocabulary, stems

_MOST_COMBINATIONS = 400
_CONTENT = "NOUN/ADJECTIVE/INFINITIVE/MEASURE/MODIFIER/WORD.!NAME.!CONCEPT.!NEGATIVE"
_PHRASES = [Pattern(f"({_CONTENT}.!INFINITIVE)" + f" OF? ({_CONTENT})" * more) for more in (2, 1)]


def with_concepts(tokens: Sequence[Token], vocabulary: Vocabulary) -> Sequence[Token]:
    for pattern in _PHRASES:
        tokens = pattern.substitute(tokens, partial(_concept, vocabulary))
    return tokens


def _concept(vocabulary: Vocabulary, groups: Groups) -> Sequence[Token] | None:
    words = [group[0] for group in groups[1:]]
    counts = "MEASURE" in words[0].tags
    for senses in islice(product(*((word.text, *word.senses) for word in words)), _MOST_COMBINATIONS):
        label = vocabulary.label(" ".join(senses))
        if (
            not label
            or not all(map(stems, senses))
            or sum(len(stems(x)) for x in senses) != len(stems(label))
        ):
            continue
        if counts and "number" in senses and not label.startswith("number"):
            continue  # the number of orders is not the order number
        if len(words) < len(groups[0]) and not counts and vocabulary.label(senses[-1]):
            # In "names of all customers" the owner stays a word of its own, since more may be said of it.
            chosen = dict(zip(map(id, words), senses, strict=True))
            return [replace(token, text=chosen.get(id(token), token.text)) for token in groups[0]]
        return [_merged(groups[0], words, senses, label)]
    return None


def _merged(phrase: Sequence[Token], words: Sequence[Token], senses: Sequence[str], label: str) -> Token:
    head_last = words[0].tags & {"MODIFIER", "ADJECTIVE"}
    tags = frozenset({"NOUN", "CONCEPT"})
    if STOP_WORDS.isdisjoint(label.split()) and not any("WORD" in word.tags for word in words):
        label = " ".join(senses if head_last else senses[::-1])
        tags |= words[-1 if head_last else 0].tags & {"PLURAL"}
    return Token(label, "word", *extent(phrase), tags=tags)
