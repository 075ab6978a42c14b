"""Finds the entries that a word may be a form of, by taking off the affixes that a grammar lists."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

from nl_frontend.languages.lexicon import Entry

Affixes: TypeAlias = Mapping[str, Mapping[str, str]]
"""Each slot's affixes with their tags. `wa>m` takes off `wa` and puts back `m`."""

_LONGEST_WORD = 48


@dataclass(frozen=True)
class Form:
    """One way to inflect a part of speech. Slots are in the order written, and `slot?` may be empty."""

    of: str
    before: Sequence[str] = ()
    after: Sequence[str] = ()
    tags: str = ""
    changes: Mapping[str, str] = field(default_factory=dict)
    """Letters of the stem that the form may have changed, with what they were."""
    becomes: str = ""
    """The part of speech that the form is, if it is another."""


@dataclass(frozen=True)
class Compounds:
    joints: Sequence[str]
    shortest: int


class Analysis(NamedTuple):
    entry: Entry
    tags: frozenset[str]
    cost: int
    """The letters taken off: the less, the likelier."""


class Morphology:
    def __init__(
        self, entries: Iterable[Entry], affixes: Affixes, forms: Sequence[Form], compounds: Compounds | None
    ) -> None:
        self.entries = list(entries)
        self._listed: dict[str, list[Analysis]] = defaultdict(list)
        for entry in self.entries:
            tags = frozenset(("NOUN" if entry.tag == "ANY" else entry.tag).split())
            for word in (entry.word, *entry.spellings):
                self._listed[word].append(Analysis(entry, tags, 0))
            if entry.plural:
                self._listed[entry.plural].append(Analysis(entry, tags | {"PLURAL"}, 0))
        self._phrase_starts = {word.partition(" ")[0] for word in self._listed if " " in word}
        self._slots = {
            slot: [(*affix.partition(">")[::2], frozenset(tags.split())) for affix, tags in table.items()]
            for slot, table in affixes.items()
        }
        self._forms, self._compounds = forms, compounds
        self._stems = lru_cache(maxsize=20_000)(self._possible_stems)

    def analyses(self, words: Sequence[str]) -> list[Analysis]:
        """Of a word or a phrase, likeliest first. A phrase inflects as its first or last word does."""
        first, *rest = words
        if rest and self._phrase_starts.isdisjoint(self._lemmas(first)):
            return []
        found = list(self._listed.get(" ".join(words), ()))
        for others in product(*map(self._lemmas, rest)):
            if list(others) != rest:
                listed = self._listed.get(" ".join((first, *others)), ())
                inflected = any("PLURAL" in each.tags for each in self.analyses(rest[-1:])[:1])
                plural = {"PLURAL"} if inflected and self._compounds else set()
                found += [
                    Analysis(each.entry, each.tags | plural, 1)
                    for each in listed
                    if "FUNCTION" not in each.tags
                ]
            for stem, form, tags, cost in self._stems(first):
                for entry, listed_tags, _ in self._listed.get(" ".join((stem, *others)), ()):
                    if entry.tag == "ANY" or form.of in listed_tags or (rest and form.of == "ADJECTIVE"):
                        kind = (
                            {form.becomes or form.of} if entry.tag == "ANY" or form.becomes else listed_tags
                        )
                        found.append(Analysis(entry, tags | kind, cost))
        return sorted(found, key=lambda analysis: analysis.cost)

    def guesses(self, word: str) -> Iterator[tuple[str, frozenset[str]]]:
        """The nouns, listed or not, that a word may be a form of."""
        return (
            (stem, tags | {form.of}) for stem, form, tags, _ in self._unaffixed(word) if form.of == "NOUN"
        )

    def parts(self, word: str) -> list[str]:
        """A compound's words, each with its joint, as few as there can be; none if it is no compound."""
        if not self._compounds or len(word) > _LONGEST_WORD:
            return []
        shortest = self._compounds.shortest
        best: dict[int, list[str]] = {0: []}
        for end in range(shortest, len(word) + 1):
            is_part = self._is_head if end == len(word) else self.modifier
            ways = [
                [*best[at], word[at:end]] for at in best if end - at >= shortest and is_part(word[at:end])
            ]
            if ways:
                best[end] = min(ways, key=len)
        return best.get(len(word), [])

    def modifier(self, part: str) -> list[Analysis]:
        """The analyses of a compound's part other than the last."""
        joints = self._compounds.joints if self._compounds else ()
        cuts = (joint.partition(">") for joint in joints)
        stems = (part.removesuffix(joint) + lost for joint, _, lost in cuts if part.endswith(joint))
        found = (each for stem in stems for each in self.analyses([stem]))
        return [x for x in found if "FUNCTION" not in x.tags and (not x.cost or "ACTION" in x.tags)]

    def _is_head(self, part: str) -> list[Analysis]:
        return [analysis for analysis in self.analyses([part]) if "FUNCTION" not in analysis.tags]

    def _lemmas(self, word: str) -> list[str]:
        """The spellings under which a word may stand in a phrase: `wa` and `ya` are one word there."""
        listed = [each.entry.word for each in self._listed.get(word, ())]
        stems = [
            stem for stem, *_ in self._stems(word) if stem in self._listed or stem in self._phrase_starts
        ]
        return list(dict.fromkeys((word, *listed, *stems)))

    def _possible_stems(self, word: str) -> list[tuple[str, Form, frozenset[str], int]]:
        return [x for x in self._unaffixed(word) if x[0] in self._listed or x[0] in self._phrase_starts]

    def _unaffixed(self, word: str) -> Iterator[tuple[str, Form, frozenset[str], int]]:
        for form in self._forms if len(word) <= _LONGEST_WORD else ():
            for rest, before, front in self._stripped(word, form.before, at_start=True):
                for stem, after, back in self._stripped(rest, form.after[::-1], at_start=False):
                    tags = before | after | frozenset(form.tags.split())
                    changed = (old.join(stem.rsplit(new, 1)) for new, old in form.changes.items())
                    for each in dict.fromkeys((stem, *changed)):
                        if each != word:
                            yield each, form, tags, front + back + (each != stem)

    def _stripped(
        self, word: str, slots: Sequence[str], *, at_start: bool
    ) -> Iterator[tuple[str, frozenset[str], int]]:
        if not slots:
            yield word, frozenset(), 0
            return
        if slots[0].endswith("?"):
            yield from self._stripped(word, slots[1:], at_start=at_start)
        for affix, lost, tags in self._slots[slots[0].removesuffix("?")]:
            if len(word) > len(affix) and (word.startswith if at_start else word.endswith)(affix):
                rest = lost + word.removeprefix(affix) if at_start else word.removesuffix(affix) + lost
                for stem, more, cost in self._stripped(rest, slots[1:], at_start=at_start):
                    yield stem, tags | more, cost + len(affix)
