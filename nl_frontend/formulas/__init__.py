"""Terms that a question defines for itself: `the margin of each product, where margin is price minus cost`.

The generator is shown the question without the definition, and a schema in which the term is an attribute.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, takewhile
from typing import NamedTuple

from mediator.terms.vocabulary import DECIMAL
from mediator.text.english import stem
from nl_frontend.form import Arithmetic, Node, parts
from nl_frontend.formulas.arithmetic import Quantity, UnreadError, quantity
from nl_frontend.languages import Plain, Token
from nl_frontend.languages.patterns import Pattern
from nl_frontend.link import covered
from nl_frontend.links import Link, Linked
from nl_frontend.schema import Attribute, Class, Schema

_LONGEST = 50
"""In tokens."""
_MOST_TRIED = 4
_SHORTHANDS = {
    "as": "[=defined/=calculated/=computed/=measured =as/=by | =equal =to]",
    "is": "[=is/=are @as? | =means/=equals/==]",
    "formula": "[=divided/=multiplied =by | !STOP.!=where.!=by]+",
}
# A term and its formula, or a formula that follows its term.
_CLAUSES = [
    Pattern(source, _SHORTHANDS)
    for source in (
        "COMMA? [=and? =where/=given | STOP | COMMA =and] (WORD+?) @is (@formula)",
        "COMMA? [=which/=that @is | @as] () (@formula)",
        "OPEN () (!CLOSE+) CLOSE",
    )
]


class _Clause(NamedTuple):
    places: range
    term: list[str]
    """Its stems."""
    formula: Quantity


def with_formulas(linked: Linked, schema: Schema, link: Callable[[Plain], Linked]) -> Linked:
    for clause in _clauses(linked, schema):
        kept = tuple(token for at, token in enumerate(linked.tokens) if at not in clause.places)
        spans = list(_occurrences(clause.term, kept))
        owner = _hub(clause.formula, linked, schema)
        if spans and owner:
            shorter = link(replace(linked.plain, tokens=kept))
            label = " ".join(kept[at].text.lower() for at in spans[0])
            term = Attribute(owner, f"urn:x-mediator:term:{label}", (label,), "number", DECIMAL)
            whole = covered([x for x in shorter.links if x.end - x.start > len(clause.term)], 0.9)
            spans = [span for span in spans if whole.isdisjoint(span)] or spans
            taken = {at for span in spans for at in span}
            links = [x for x in shorter.links if taken.isdisjoint(range(x.start, x.end))]
            links += (Link(span.start, span.stop, term, "exact", 1.0) for span in spans)
            values = tuple(x for x in shorter.values if taken.isdisjoint(range(x.start, x.end)))
            return Linked(shorter.plain, tuple(links), values, {term: clause.formula})
    return linked


def _clauses(linked: Linked, schema: Schema) -> Iterator[_Clause]:
    tokens = linked.tokens
    place = {id(token): at for at, token in enumerate(tokens)}
    for pattern in _CLAUSES:
        matches = (groups for groups in pattern.matches(tokens) if len(groups[2]) <= _LONGEST)
        for whole, term, formula in islice(matches, _MOST_TRIED):
            start, first, last = (place[id(token)] for token in (whole[0], formula[0], formula[-1]))
            said = term or _term_before(linked, start)
            telling = [at for at, token in enumerate(said) if token.kind == "word"]
            words = [stem(x.text) for x in said[telling[0] : telling[-1] + 1]] if telling else []
            # The formula may end at a comma, and the question go on.
            ends = [last + 1, *(at for at in range(last, first, -1) if tokens[at].text in (",", ")"))]
            for end in ends if words else ():
                with suppress(UnreadError):
                    found = quantity(linked, range(first, end), schema)
                    if isinstance(found, Arithmetic):
                        yield _Clause(range(start, end + ("CLOSE" in whole[-1].tags)), words, found)


def _term_before(linked: Linked, end: int) -> Sequence[Token]:
    """The nearest run of words that is not all the schema's."""
    tokens, known = linked.tokens, covered(linked.links, 0.9)
    for last in reversed(range(end)):
        run = list(takewhile(lambda at: tokens[at].kind == "word", range(last, -1, -1)))
        if not known.issuperset(run):
            return tokens[run[-1] : last + 1]
    return ()


def _occurrences(term: list[str], tokens: Sequence[Token]) -> Iterator[range]:
    stems = [stem(token.text) for token in tokens]
    return (range(at, at + len(term)) for at in range(len(stems)) if stems[at : at + len(term)] == term)


def _hub(formula: Quantity, linked: Linked, schema: Schema) -> Class | None:
    """The class nearest to all the operands, and of several the one that the question names first."""
    routes = [schema.paths_from(node.cls) for node in parts(formula) if isinstance(node, Node)]
    named = {x.item: x.start for x in reversed(linked.links) if x.score > 0.9}
    return min(
        (cls for cls in routes[0] if all(cls in each for each in routes)),
        key=lambda cls: (sum(len(each[cls]) for each in routes), named.get(cls, len(linked.tokens))),
        default=None,
    )
