"""The ways in which each entity's names can be read as words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mediator.modeling.align.model import Entity
from mediator.modeling.align.words import NUMERALS
from mediator.text.english import STOP_WORDS
from mediator.text.lexicon import everyday
from mediator.text.names import labels, pieces

MOST_NAMES = 12
_LONGEST_NAME = 200
_A_WORD = 3.5


def entity_labels(entities: Sequence[Entity]) -> list[list[str]]:
    """Each entity's labels, the main one first. Siblings are read together, as they explain each other."""
    names = {entity.iri: entity.name for entity in entities}
    families: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for number, entity in enumerate(entities):
        families[(entity.kind, *entity.domain)].append(number)
    found: dict[int, list[str]] = {}
    for (_, *domain), numbers in families.items():
        owners = [names[iri] for iri in domain if iri in names]
        found.update(zip(numbers, _read([entities[number] for number in numbers], owners), strict=True))
    return [found[number] for number in range(len(entities))]


def _read(siblings: list[Entity], owners: list[str]) -> Iterator[list[str]]:
    names = [[name[:_LONGEST_NAME] for name in (x.name, *x.synonyms)[:MOST_NAMES]] for x in siblings]
    if siblings[0].kind == "attribute" and (prefix := _shared_prefix([own[0] for own in names])):
        for own in names:
            if (words := pieces(own[0]))[:1] == [prefix] and words[1:]:
                own.insert(0, own[0][own[0].lower().find(prefix) + len(prefix) :].lstrip("_-. "))
    identifiers = [name for own in names for name in own if " " not in name]
    in_full = dict(zip(identifiers, labels(identifiers, owners), strict=True))
    for own in names:
        # Spelling out a short form is a guess, so the main name also stays as it is written.
        yield list(dict.fromkeys([*(in_full.get(name) or _cut(name) for name in own), _cut(own[0])]))


def _cut(name: str) -> str:
    return " ".join(pieces(name)) or name


def _shared_prefix(names: list[str]) -> str | None:
    """A word, such as the `c` of `c_name`, that begins nearly all columns of a table and so says nothing."""
    first = Counter(word for name in names for word in pieces(name)[:1])
    return next((word for word, count in first.most_common(1) if count >= max(3, 0.8 * len(names))), None)


def with_acronyms_spelt_out(found: list[list[str]]) -> list[list[str]]:
    """Adds "intensive care unit nurse" to "icu nurse", if other labels have those words."""
    runs: dict[str, Counter[str]] = defaultdict(Counter)
    for words in (own[0].split() for own in found):
        for size in (2, 3, 4):
            for run in zip(*(words[start:] for start in range(size)), strict=False):
                if STOP_WORDS.isdisjoint(run) and min(map(len, run)) > 2:
                    runs["".join(word[0] for word in run)][" ".join(run)] += 1

    def in_full(word: str) -> str:
        is_word = word in STOP_WORDS or word == "id" or (len(word) > 2 and everyday(word) > _A_WORD)
        if word not in runs or is_word or word in NUMERALS:
            return word
        run, count = runs[word].most_common(1)[0]
        return run if count > runs[word].total() / 2 else word

    return [list(dict.fromkeys([*own, " ".join(map(in_full, own[0].split()))])) for own in found]
