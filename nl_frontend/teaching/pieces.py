"""Takes an example's query apart into pieces with holes.

A *frame* is a query without its conditions. A *condition* is what hangs from one of its variables. A hole
stands for a value of the question. One that is a row of VALUES can hold another query as well.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple, TypeAlias

from mediator.sparql import algebra
from mediator.sparql.algebra import Call, Exists, Query, Select, Slot, Triple, Values, Variable
from mediator.terms.term import Term
from mediator.terms.vocabulary import RDF_TYPE, STRING
from nl_frontend.teaching.algebra import (
    Clause,
    clauses,
    group,
    predicates,
    rebuilt,
    renamed,
    variables,
    with_where,
    within,
)

ANCHOR = Variable("it")


@dataclass(frozen=True, slots=True)
class Piece:
    body: Query | tuple[Clause, ...]
    """A frame's query, or a condition's clauses about `?it`."""
    anchor: str = ""
    """The class of what a condition is about, or the property whose value that is."""
    sites: tuple[tuple[str, Variable], ...] = ()
    """The variables of a frame that may take conditions, by anchor."""
    names: tuple[tuple[Variable, str], ...] = field(default=(), compare=False)
    """What the example called each variable."""


class Use(NamedTuple):
    piece: Piece
    fillers: tuple["Filler", ...]
    conditions: tuple["Use", ...] = ()


Filler: TypeAlias = Use | int
"""A query, or the number of one of the question's values."""


@dataclass
class Cutter:
    """For one example."""

    mentioned: Mapping[Term, int]
    owners: Mapping[str, str]
    """The class of each property that has only one."""
    _fillers: dict[Filler, int] = field(default_factory=dict)
    _fresh: Iterator[int] = field(default_factory=count)

    def cut(self, query: Query) -> Use:
        limit = query.select.limit
        select = replace(query.select, pattern=rebuilt(query.select.pattern, self._holed))
        if isinstance(limit, int) and limit > 1 and (number := self._counted(limit)) is not None:
            select = replace(select, limit=self._hole(number))
        conditions: list[Use] = []
        sites: dict[str, Variable] = {}

        def bare(where: list[Clause]) -> list[Clause]:
            outside = variables(with_where(select, lambda _: []))
            kept, hanging = _divided(where, outside)
            classes = self._classes(where)
            for variable in within(tuple(kept), Variable):
                if variable in classes:
                    sites.setdefault(classes[variable], variable)
            for anchor, part in hanging:
                if sites.get(classes.get(anchor, "")) == anchor:
                    conditions.append(self._use(part, anchor=classes[anchor], names={anchor: ANCHOR}))
                else:
                    kept += part
            return kept

        if _takes_conditions(select):
            select = with_where(select, bare)
        names: dict[Variable, Variable] = {}
        frame = self._use(replace(query, select=select, prefixes=()), anchor="", names=names)
        piece = replace(frame.piece, sites=tuple((cls, names[x]) for cls, x in sites.items()))
        return Use(piece, frame.fillers, tuple(conditions))

    def _counted(self, limit: int) -> int | None:
        return next((number for term, number in self.mentioned.items() if term.text == str(limit)), None)

    def _hole(self, filler: Filler) -> Slot:
        return Slot(self._fillers.setdefault(filler, len(self._fillers)))

    def _holed(self, node: Any) -> Any:
        if isinstance(node, algebra.Basic | algebra.Join | algebra.Filter):
            bound = {clause.object for clause in clauses(node) if isinstance(clause, Triple)}
            return group(part for clause in clauses(node) for part in self._clause(clause, bound))
        if isinstance(node, Exists):
            return Exists(self._holed(algebra.Join((node.pattern,))))
        return self._hole(self.mentioned[node]) if isinstance(node, Term) and node in self.mentioned else None

    def _clause(self, clause: Clause, bound: Container[object]) -> list[Clause]:
        match clause:
            case Triple(_, _, Term() as term) if term in self.mentioned:
                value = Variable(f".value{next(self._fresh)}")
                return [replace(clause, object=value), _row(value, self._hole(self.mentioned[term]))]
            case Call("=", (Variable() as value, Term() as term)) if term in self.mentioned:
                if term.kind == STRING and value in bound:
                    return [_row(value, self._hole(self.mentioned[term]))]
            case Select(variables=(value,), distinct=True) if _is_set(clause):
                inner = Cutter(self.mentioned, self.owners).cut(Query("SELECT", clause))
                return [_row(value, self._hole(inner))]
        return [rebuilt(clause, self._holed)]

    def _classes(self, where: Sequence[Clause]) -> dict[Variable, str]:
        found: dict[Variable, str] = {}
        for triple in where:
            match triple:
                case Triple(Variable() as subject, Term(_, name), Term(_, cls)) if name == RDF_TYPE:
                    found.setdefault(subject, cls)
                case Triple(Variable() as subject, Term(_, name)) if name in self.owners:
                    found.setdefault(subject, self.owners[name])
        return predicates(tuple(where)) | found

    def _use(self, body: Query | tuple[Clause, ...], anchor: str, names: dict[Variable, Variable]) -> Use:
        """Holes and variables are numbered afresh, so that the pieces of different examples can be equal."""
        holes = list(dict.fromkeys(within(body, Slot)))
        body = rebuilt(body, lambda node: Slot(holes.index(node)) if isinstance(node, Slot) else None)
        body = renamed(body, lambda variable: names.setdefault(variable, Variable(f"v{len(names)}")))
        fillers = list(self._fillers)
        called = tuple((ours, theirs.name) for theirs, ours in names.items())
        return Use(Piece(body, anchor, names=called), tuple(fillers[hole.index] for hole in holes))


def _row(variable: Variable, value: Slot | Term) -> Values:
    return Values((variable,), ((value,),))


def _is_set(select: Select) -> bool:
    """Whether it picks out stored values, as opposed to computing one."""
    return any(triple.object == select.variables[0] for triple in within(select, Triple))


def _takes_conditions(select: Select) -> bool:
    """A maximum that a subquery finds would not follow a condition added outside it."""
    return len(list(within(select, Select))) == 1


def _divided(
    where: Sequence[Clause], outside: set[Variable]
) -> tuple[list[Clause], list[tuple[Variable, tuple[Clause, ...]]]]:
    """The triples that connect what is used outside, and the conditions that hang from one variable."""
    core = [x for x in where if isinstance(x, Triple) and isinstance(x.object, Variable)]
    needed = outside & variables(tuple(where)) or set(list(within(tuple(where), Variable))[:1])
    needed |= variables(tuple({x.object: x for x in reversed(core) if x.object in needed}.values()))
    while leaves := [
        triple
        for triple in core
        if any(sum(end in (x.subject, x.object) for x in core) == 1 for end in variables(triple) - needed)
    ]:
        core.remove(leaves[0])
    needed |= variables(tuple(core))
    parts: list[list[Clause]] = []
    for clause in (clause for clause in where if clause not in core):
        joined = [part for part in parts if variables(tuple(part)) & variables(clause) - needed]
        parts = [part for part in parts if part not in joined] + [
            [*(x for part in joined for x in part), clause]
        ]
    kept: list[Clause] = [*core]
    hanging = []
    for part in parts:
        anchors = variables(tuple(part)) & needed
        if len(anchors) == 1 and not all(map(_is_typing, part)):
            hanging.append((anchors.pop(), tuple(part)))
        else:
            kept += part
    return kept, hanging


def _is_typing(clause: Clause) -> bool:
    return (
        isinstance(clause, Triple)
        and isinstance(clause.predicate, Term)
        and clause.predicate.text == RDF_TYPE
    )
