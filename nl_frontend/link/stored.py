"""Links words to the values that the index holds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise, product
from typing import NamedTuple

from mediator.terms.term import IRI, Term
from nl_frontend.index import Index
from nl_frontend.index.kinds import kind_of
from nl_frontend.languages import Token
from nl_frontend.link.codes import are_rivals, meanings
from nl_frontend.link.senses import SAME, SYNONYM, Sense, Stems, Stock, Word, paraphrases, stems_of
from nl_frontend.links import Match, Value
from nl_frontend.schema import Attribute
from nl_frontend.words import folded, words_of

_ABBREVIATION = re.compile(r"\b([A-Z][a-z]{2,6})\.(?!\w)")
_LONGEST = 20
"""In words."""
_MOST_SEARCHED = 2000
_MOST_PARTS = 6
_MOST_READINGS = 32
_INITIALS = "."
"""Starts a key that is a value's initials, as no stem can."""


class _Entry(NamedTuple):
    attribute: Attribute
    text: str
    terms: tuple[Term, ...]
    words: tuple[str, ...]
    stems: Stems


class ValueMatcher:
    def __init__(self, index: Index, codes: Mapping[str, Mapping[str, Sequence[str]]]) -> None:
        self._whole: dict[Stems, list[_Entry]] = defaultdict(list)
        self._containing: dict[str, list[_Entry]] = defaultdict(list)
        for attribute, values in index.stored.items():
            if attribute.kind == "text" or (
                attribute.kind == "number" and kind_of(attribute.datatype) == "text"
            ):
                aliases, decoded = index.aliases.get(attribute, {}), meanings(attribute, values)
                for key, terms in values.items():
                    if terms[0].is_iri and key in aliases:
                        self._add(attribute, aliases[key][0], terms, aliases[key])
                    else:
                        names = (key, decoded.get(key, key), *aliases.get(key, ()))
                        self._add(attribute, terms[0].text.strip(), terms, names)
        for attribute in index.schema.attributes:
            for code, labels in codes.get(attribute.iri, {}).items():
                self._add(attribute, code, index.stored.get(attribute, {}).get(folded(code), ()), labels)
        entries = [entry for entries in self._whole.values() for entry in entries]
        self._stock = Stock(
            (word for entry in entries for word in entry.words),
            (word.lower() for x in entries if "." in x.text for word in _ABBREVIATION.findall(x.text)),
        )

    def _add(self, attribute: Attribute, text: str, terms: tuple[Term, ...], names: Sequence[str]) -> None:
        for words in dict.fromkeys(map(words_of, names)):
            entry = _Entry(attribute, text, terms, words, stems_of(words))
            self._whole[entry.stems].append(entry)
            if len(words) > 1 and attribute.kind == "text":
                if len(words) < 5 and not attribute.naming:
                    self._whole[_INITIALS, "".join(word[0] for word in words)].append(entry)
                for root in set(entry.stems):
                    self._containing[root].append(entry)

    def __contains__(self, text: object) -> bool:
        words = words_of(str(text))
        return any(entry.words == words for entry in self._whole.get(stems_of(words), ()))

    def whole(self, words: Sequence[Word], tokens: Sequence[Token], question: str) -> list[Value]:
        senses = [
            {
                root: sense
                for root, sense in self._stock.senses(word, tokens[word.token]).items()
                if sense.match == "synonym" or not are_rivals(word.stem, root)
            }
            for word in words
        ]

        def at(start: int, end: int) -> Iterator[Value]:
            span = words[start:end]
            typed = tokens[span[0].token : span[-1].token + 1]
            for key, sense in _keys(span, senses[start:end], typed).items():
                yield from _closest(self._whole.get(key, ()), sense, span, typed, question)

        edges = [0, *(i for i in range(1, len(words)) if words[i].token != words[i - 1].token), len(words)]
        values = [
            x for start in edges for end in edges if 0 < end - start <= _LONGEST for x in at(start, end)
        ]
        matched = {place for value in values for place in range(value.start, value.end)}
        for start, end in pairwise(edges):
            if not 1 < end - start <= _LONGEST or words[start].token in matched:
                continue
            # A quoted name may be two values, and `all-female` holds one.
            quoted = tokens[words[start].token].kind == "quoted"
            for cut in range(start + 1, end):
                halves = [[x for x in at(*half) if x.match == "exact"] for half in ((start, cut), (cut, end))]
                if all(halves) or not (quoted or any(word.text.isdecimal() for word in words[start:end])):
                    values += (replace(x, score=0.85) for half in halves for x in half)
        return values

    def parts(self, words: Sequence[Word], tokens: Sequence[Token], start: int) -> list[Value]:
        """For each attribute, the longest run from `start` that is within its values."""
        longest: dict[Attribute, tuple[int, list[_Entry]]] = {}
        for entry in islice(self._containing.get(words[start].stem, ()), _MOST_SEARCHED):
            end = _run(entry.stems, words, start)
            if end > longest.get(entry.attribute, (start, []))[0]:
                longest[entry.attribute] = end, [entry]
            elif entry.attribute in longest and end == longest[entry.attribute][0]:
                longest[entry.attribute][1].append(entry)
        values = []
        for attribute, (end, entries) in longest.items():
            first, last = words[start].token, words[end - 1].token + 1
            share = (end - start) / min(len(entry.stems) for entry in entries)
            text = _within(entries[0], words[start:end], " ".join(x.text for x in tokens[first:last]))
            terms = entries[0].terms if len({entry.text for entry in entries}) == 1 else ()
            if share < 1 and attribute.datatype != IRI:
                score, quoted = round(0.3 + 0.4 * share, 3), tokens[first].kind == "quoted"
                values.append(Value(first, last, "text", text, attribute, terms, "part", score, quoted))
        return sorted(values, key=lambda value: (-value.end, -value.score))[:_MOST_PARTS]


def _keys(
    span: Sequence[Word], senses: Sequence[Mapping[str, Sense]], tokens: Sequence[Token]
) -> dict[Stems, Sense]:
    """The stems of the values that some words may stand for."""
    keys = dict.fromkeys(paraphrases(span), SYNONYM)
    for choice in islice(product(*(each.items() for each in senses)), _MOST_READINGS):
        keys[tuple(root for root, _ in choice)] = min(sense for _, sense in choice)
    if 1 < len(span) < 4:
        keys[stems_of(["".join(word.text for word in span)])] = Sense(0.85, "spelling")
    if len(span) == 1 and tokens[0].typed.isupper():
        keys[_INITIALS, span[0].text] = SYNONYM
    keys[tuple(word.stem for word in span)] = SAME
    return keys


def _closest(
    entries: Sequence[_Entry], sense: Sense, span: Sequence[Word], tokens: Sequence[Token], question: str
) -> Iterator[Value]:
    """Of the values with the same stems, each attribute's nearest to what was typed."""
    if not entries:
        return
    quoted = any(token.kind == "quoted" for token in tokens)
    around = question[max(tokens[0].start - 1, 0) : tokens[-1].end + 1]
    plain = all(word.stop for word in span) and not quoted
    best: dict[Attribute, tuple[tuple[float, int], Value]] = {}
    for entry in entries:
        # `in` and `a` are codes only where they are typed as the codes are stored.
        capitals = len(tokens[0].typed) > 1 and tokens[0].typed.isupper() and not question.isupper()
        if plain and not (
            capitals or (tokens[0].start and entry.text in around and not entry.text.islower())
        ):
            continue
        match: Match = sense.match
        score = round(0.9 * sense.score, 3)
        if entry.words == tuple(word.text for word in span):
            match, score = "exact", 1.0
        elif len("".join(entry.words)) < 3 and sense == SAME:
            continue
        rank = (score, len(entry.text) if folded(entry.text) in around.casefold() else 0)
        if entry.attribute not in best or rank > best[entry.attribute][0]:
            place = span[0].token, span[-1].token + 1
            attribute = entry.attribute
            value = Value(*place, attribute.kind, entry.text, attribute, entry.terms, match, score, quoted)
            best[attribute] = rank, value
    yield from (value for _, value in best.values())


def _run(stems: Stems, words: Sequence[Word], start: int) -> int:
    """Where the words from `start` stop following the stems, at the end of a token that says something."""
    offset = stems.index(words[start].stem) - start
    end = place = start
    while place < len(words) and place + offset < len(stems) and stems[place + offset] == words[place].stem:
        place += 1
        if not words[place - 1].stop and (
            place == len(words) or words[place].token != words[place - 1].token
        ):
            end = place
    return end


def _within(entry: _Entry, span: Sequence[Word], typed: str) -> str:
    """The typed text if the value holds it, and otherwise the value's own form of those words."""
    if folded(typed) in folded(entry.text):
        return typed
    offset = entry.stems.index(span[0].stem)
    return " ".join(entry.words[offset : offset + len(span)])
