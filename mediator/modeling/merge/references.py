"""Foreign keys that no catalogue declares, from names and values."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mediator.modeling.bootstrap.keys import can_identify
from mediator.modeling.bootstrap.words import Words, ends_with, title_of
from mediator.modeling.merge.context import Context
from mediator.modeling.merge.decisions import REFERS
from mediator.modeling.merge.identifiers import ENOUGH_VALUES, PLAIN, Column, overlap
from mediator.sources.inventory import Attribute, Link
from mediator.text.english import stem

_NAMED, _PARTLY_NAMED, _HINTED, _UNNAMED, _UNRELATED = 3, 2, 1, 0, -1
_ABOVE = {tuple(map(stem, x.split())) for x in ("parent", "manager", "supervisor", "boss", "reports to")}
_MOST_TARGETS = 5


class _Verdict(NamedTuple):
    is_sure: bool
    naming: int
    share: float
    target: Column
    reason: str
    is_respelt: bool


def _naming(column: Column, target: Column) -> int:
    """How far the column's name says that it refers to the target."""
    ours, theirs, title = column.name, target.name, title_of(target.relation)
    if column.is_key and column.is_own:  # `lab_patient` may extend `patient`. Across sources, they merge
        is_local = column.relation.source == target.relation.source
        return (
            _NAMED
            if is_local and target.is_key and ours.core == title != title_of(column.relation)
            else _UNRELATED
        )
    is_namesake = bool(theirs.core) and (ours.words == theirs.words or ours.letters == theirs.letters)
    if target.is_key or target.is_own:
        nouns = (title, theirs.core) if target.is_own or not theirs.is_marked else (title,)
        if (is_namesake and target.is_own) or (ours.is_marked and ours.core in nouns):
            return _NAMED
        if ours.words == title:  # `rooms` is more likely to count them
            return _HINTED if ours.is_plural and not column.attribute.many else _NAMED
        if ends_with(title, ours.core) or any(ends_with(ours.core, noun) for noun in nouns):
            return _PARTLY_NAMED if ours.is_marked or is_namesake else _HINTED
        if column.relation is target.relation and ours.core in _ABOVE:
            return _PARTLY_NAMED
    if is_namesake:
        is_plain = not column.is_key and (ours.is_marked or not column.is_unique)
        return _PARTLY_NAMED if (target.is_key or not target.relation.key) and is_plain else _HINTED
    return _PARTLY_NAMED if ends_with(ours.words, (*title[-1:], *theirs.words)) else _UNNAMED


def _is_target(column: Column) -> bool:
    """A key or, where no constraint says what is unique, what looks like one."""
    relation, attribute = column.relation, column.attribute
    if column.is_key or (attribute,) in relation.unique:
        return True
    is_keyless = not relation.key or relation.key[0].hidden or relation.kind == "collection"
    looks_it = column.is_own or (attribute is relation.shown[0] and not column.name.is_marked)
    return is_keyless and relation.kind != "class" and looks_it and column.is_unique


class References:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_word: dict[str, list[Column]] = defaultdict(list)
        self._by_value: dict[str, list[Column]] = defaultdict(list)
        self._columns = [x for x in context.columns.values() if _may_refer(x)]
        for target in context.columns.values():
            if (can_identify(target.attribute) or target.is_key) and _is_target(target):
                ends = (
                    title_of(target.relation),
                    target.name.core,
                    target.name.words[-1:] * (not target.is_key),
                )
                for word in {target.name.letters, *(words[-1] for words in ends if words)}:
                    self._by_word[word].append(target)
                for value in target.values if target.is_distinctive else ():
                    self._by_value[value].append(target)

    def _targets(self, column: Column, *, is_local: bool) -> Iterator[tuple[int, Column]]:
        name, relation = column.name, column.relation
        words: Words = (name.letters, name.core[-1], name.words[-1]) if name.core else ()
        own = [self._context.columns[x] for x in relation.key if x in self._context.columns]
        found = (
            *(x for word in words for x in self._by_word.get(word, ())),
            *(own if name.core in _ABOVE and len(own) == 1 else ()),
            *(x for value in column.values[:20] for x in self._by_value.get(value, ())[:_MOST_TARGETS]),
        )
        for target in dict.fromkeys(found):
            is_open = target is not column and is_local == (target.relation.source == relation.source)
            if is_open and (naming := _naming(column, target)) != _UNRELATED:
                yield naming, target

    async def _judge(self, column: Column, naming: int, target: Column) -> _Verdict | None:
        reader, is_local = self._context.reader, column.relation.source == target.relation.source
        if not column.values:
            is_alike = column.attribute.datatype == target.attribute.datatype
            verdict = _Verdict(True, naming, 0, target, "its name and type fit; it has no values yet", False)
            return verdict if is_local and naming == _NAMED and is_alike and column.name.is_marked else None
        if naming == _UNNAMED and not (column.name.is_marked or column.attribute.many or target.is_key):
            return None
        found = await overlap(reader, column, target)
        is_telling = target.is_distinctive and len(found.rows) >= ENOUGH_VALUES
        if found.share < (0.5 if naming > _HINTED else 0.9) or (found.is_respelt and is_local):
            return None
        if (naming == _UNNAMED and not is_telling) or (naming == _HINTED and column.is_unique):
            return None
        reason = f"{len(found.rows)} of {found.tried} sampled values are in {target}"
        if target.is_distinctive:
            is_sure = naming > _HINTED or (is_telling and (naming == _HINTED or column.name.is_marked))
            is_sure |= is_telling and not any(" " in value for value in column.values) and target.is_key
        elif is_local:
            is_sure = naming > _HINTED and found.share >= 0.9
        else:
            is_sure = naming > _HINTED and found.share >= 0.95 and await self._spans(column, target)
        if found.is_respelt and PLAIN not in (column.spelling, target.spelling):
            is_sure = False
        if not is_sure and not target.is_distinctive:
            reason += ", but any counter has such values"
        return _Verdict(is_sure, naming, found.share, target, reason, found.is_respelt)

    async def _spans(self, column: Column, target: Column) -> bool:
        """References to a counter reach about as far as it does. Those to another would not."""
        if not (column.spelling and target.spelling) or len(column.values) < 3:
            return False
        if column.is_unique and (column.is_key or len(column.values) >= 0.9 * target.relation.rows):
            return False  # it may be a counter itself
        ours = await self._context.reader.greatest(column.relation, column.attribute, column.spelling)
        theirs = await self._context.reader.greatest(target.relation, target.attribute, target.spelling)
        return 0.75 * theirs <= ours <= 1.05 * theirs

    async def _verdicts(self, column: Column, *, is_local: bool) -> list[_Verdict]:
        ranked = sorted(self._targets(column, is_local=is_local), key=lambda x: (-x[0], not x[1].is_key))
        if not is_local and any(naming == _NAMED for naming, _ in self._targets(column, is_local=True)):
            return []  # its own source has what it names
        judged = [await self._judge(column, *candidate) for candidate in ranked[:_MOST_TARGETS]]
        return sorted(filter(None, judged), key=lambda x: (x[:3], x.target.is_key), reverse=True)

    async def _link(self, column: Column, target: Column, *, is_respelt: bool) -> str:
        """Returns why not, if it can't."""
        needed = await self._context.transforms.needed(column, target, is_respelt=is_respelt)
        if isinstance(needed, str):
            return needed
        self._context.transforms.found |= needed
        column.relation.links.append(Link((column.attribute,), target.relation, (target.attribute,), "found"))
        return ""

    async def _settle(self, column: Column, verdicts: Sequence[_Verdict]) -> None:
        context, best = self._context, verdicts[0]
        leader = context.leader(best.target.relation)
        rivals = [x for x in verdicts if x[:2] == best[:2] and x.share > best.share - 0.05]
        rivals = [x for x in rivals if context.leader(x.target.relation) is not leader and x.target.is_key]
        for verdict in (best, *rivals):
            is_sure, reason = verdict.is_sure and not rivals, verdict.reason
            if is_sure and not context.decisions.is_rejected(*context.concepts(column, verdict.target)):
                obstacle = await self._link(column, verdict.target, is_respelt=verdict.is_respelt)
                is_sure, reason = not obstacle, f"{reason}, but {obstacle}" if obstacle else reason
            ours, theirs = context.concepts(column, verdict.target)
            confidence = (0.85 if is_sure else 0.3) + 0.15 * verdict.share * verdict.naming / _NAMED
            reason += "; another table fits as well" * bool(rivals)
            context.decisions.record(
                ours, REFERS, theirs, is_sure=is_sure, confidence=confidence, reason=reason
            )

    async def find(self, *, is_local: bool) -> None:
        """Adds links within each source, or else those across sources."""
        context = self._context
        for column, target in context.accepted(REFERS):
            if is_local == (column.relation.source == target.relation.source):
                found = await overlap(context.reader, column, target)
                if obstacle := await self._link(column, target, is_respelt=found.is_respelt):
                    context.decisions.warnings.append(f"{column} is not linked to {target}: {obstacle}")
        linked: set[Attribute] = {x for y in context.relations for link in y.links for x in link.attributes}
        for column in self._columns:
            if column.attribute not in linked and (
                verdicts := await self._verdicts(column, is_local=is_local)
            ):
                await self._settle(column, verdicts)


def _may_refer(column: Column) -> bool:
    attribute = column.attribute
    is_open = not attribute.hidden and column.relation.kind != "class"
    return is_open and (can_identify(attribute) or attribute.many or column.name.is_marked)
