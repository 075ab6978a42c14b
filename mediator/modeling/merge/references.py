"""Foreign keys that no catalogue declares, from names and values."""

from collections.abc import Sequence
from typing import NamedTuple

from mediator.modeling.bootstrap.keys import can_identify
from mediator.modeling.merge.context import Context
from mediator.modeling.merge.decisions import REFERS
from mediator.modeling.merge.identifiers import ENOUGH_VALUES, PLAIN, Column, Overlap, overlap
from mediator.modeling.merge.targets import MOST_TARGETS, Candidate, Naming, Targets
from mediator.sources.inventory import Attribute, Link

_HALF, _MOST, _NEARLY_ALL = 0.5, 0.9, 0.95
"""Shares of a column's values that the target has."""


class _Verdict(NamedTuple):
    is_sure: bool
    naming: Naming
    share: float
    target: Column
    reason: str
    is_respelt: bool = False


def _may_refer(column: Column) -> bool:
    attribute = column.attribute
    is_open = not attribute.hidden and column.relation.kind != "class"
    return is_open and (can_identify(attribute) or attribute.many or column.name.is_marked)


def _parents(column: Column) -> set[Attribute]:
    return {link.referenced[0] for link in column.relation.links if link.attributes == (column.attribute,)}


class References:
    def __init__(self, context: Context) -> None:
        self._context = context
        targets = Targets(context.columns)
        self._candidates = {x: targets.of(x) for x in context.columns.values() if _may_refer(x)}

    def _worth_trying(self, column: Column, *, is_local: bool) -> list[Candidate]:
        here, elsewhere = (
            [
                x
                for x in self._candidates[column]
                if (x.target.relation.source == column.relation.source) == own
            ]
            for own in (True, False)
        )
        if not is_local and any(x.naming == Naming.WHOLE for x in here):
            return []  # its own source has what it names
        if any(x.naming >= Naming.PART for x in elsewhere):
            here = [x for x in here if x.naming >= Naming.PART]
        # Of a key and another that refers to it, the first is meant.
        found = here if is_local else elsewhere
        keys = {column.attribute, *(x.target.attribute for x in found)}
        return [x for x in found if x.naming >= Naming.PART or keys.isdisjoint(_parents(x.target))][
            :MOST_TARGETS
        ]

    async def _spans(self, column: Column, target: Column) -> bool:
        """References to a counter reach about as far as it does. Those to another would not."""
        if not (column.spelling and target.spelling) or len(column.values) < 3:
            return False
        if column.is_unique and (column.is_key or len(column.values) >= _MOST * target.relation.rows):
            return False  # it may be a counter itself
        ours = await self._context.reader.greatest(column.relation, column.attribute, column.spelling)
        theirs = await self._context.reader.greatest(target.relation, target.attribute, target.spelling)
        return 0.75 * theirs <= ours <= 1.05 * theirs

    async def _is_sure(self, column: Column, candidate: Candidate, found: Overlap) -> bool:
        naming, target = candidate
        if found.is_respelt and PLAIN not in (column.spelling, target.spelling):
            return False
        if target.is_distinctive and len(found.rows) >= ENOUGH_VALUES:
            is_code = target.is_key and not any(" " in value for value in column.values)
            return naming >= Naming.PART or (
                found.share >= _MOST and bool(naming or column.name.is_marked or is_code)
            )
        if column.relation.source == target.relation.source:
            return naming >= Naming.KEY and found.share >= _MOST
        return naming >= Naming.PART and found.share >= _NEARLY_ALL and await self._spans(column, target)

    async def _judge(self, column: Column, candidate: Candidate) -> _Verdict | None:
        naming, target = candidate
        is_local = column.relation.source == target.relation.source
        if not column.values:
            fits = column.attribute.datatype == target.attribute.datatype and column.name.is_marked
            verdict = _Verdict(True, naming, 0, target, "its name and type fit; it has no values yet")
            return verdict if is_local and naming == Naming.WHOLE and fits else None
        found = await overlap(self._context.reader, column, target)
        if found.share < (_HALF if naming >= Naming.KEY else _MOST) or (found.is_respelt and is_local):
            return None
        is_telling = target.is_distinctive and len(found.rows) >= ENOUGH_VALUES
        if (naming == Naming.NONE and not is_telling) or (naming == Naming.HINT and column.is_unique):
            return None
        is_sure = await self._is_sure(column, candidate, found)
        reason = f"{len(found.rows)} of {found.tried} sampled values are in {target}"
        reason += ", but any counter has such values" * (not is_sure and not target.is_distinctive)
        return _Verdict(is_sure, naming, found.share, target, reason, found.is_respelt)

    async def _link(self, column: Column, target: Column, *, is_respelt: bool) -> str:
        """Returns why not, if it can't."""
        needed = await self._context.transforms.needed(column, target, is_respelt=is_respelt)
        if isinstance(needed, str):
            return needed
        self._context.transforms.found |= needed
        if target.attribute not in _parents(column):
            link = Link((column.attribute,), target.relation, (target.attribute,), "found")
            column.relation.links.append(link)
        return ""

    async def _settle(self, column: Column, verdicts: Sequence[_Verdict]) -> None:
        context, best = self._context, max(verdicts, key=lambda x: (x[:3], x.target.is_key))
        leader = context.leader(best.target.relation)
        rivals = [x for x in verdicts if x[:2] == best[:2] and x.share > best.share - 0.05]
        rivals = [x for x in rivals if context.leader(x.target.relation) is not leader]
        for verdict in (best, *rivals):
            ours, theirs = context.concepts(column, verdict.target)
            is_sure, reason = verdict.is_sure and not rivals, verdict.reason
            if is_sure and not context.decisions.is_rejected(ours, theirs):
                obstacle = await self._link(column, verdict.target, is_respelt=verdict.is_respelt)
                is_sure, reason = not obstacle, f"{reason}, but {obstacle}" if obstacle else reason
            confidence = (0.85 if is_sure else 0.3) + 0.15 * verdict.share * verdict.naming / Naming.WHOLE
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
        settled = {x for relation in context.relations for link in relation.links for x in link.attributes}
        settled |= {column.attribute for column, _ in context.accepted(REFERS)}
        # Keys go first, so that the others can tell which of them only refer to another.
        for column in sorted(self._candidates, key=lambda column: not column.is_key):
            tried = () if column.attribute in settled else self._worth_trying(column, is_local=is_local)
            if verdicts := list(filter(None, [await self._judge(column, candidate) for candidate in tried])):
                await self._settle(column, verdicts)
