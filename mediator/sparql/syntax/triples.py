"""Actions for triple patterns, blank nodes, collections and property paths."""

from collections.abc import Sequence as Items
from typing import Literal, NamedTuple, TypeAlias

from mediator.sparql.algebra import (
    Alternative,
    Inverse,
    Negated,
    Node,
    Path,
    Repeat,
    Sequence,
    Triple,
    Variable,
)
from mediator.sparql.syntax.constants import check_name
from mediator.sparql.syntax.context import Context
from mediator.terms.term import BLANK, Term, iri
from mediator.terms.vocabulary import RDF, RDF_TYPE

_TYPE, _FIRST, _REST, _NIL = iri(RDF_TYPE), iri(RDF + "first"), iri(RDF + "rest"), iri(RDF + "nil")


class Block(NamedTuple):
    """A subject, with all the triples that were written with it."""

    subject: Node
    triples: list[Triple]
    at: int


Property: TypeAlias = tuple[Variable | Path, Items[Node | Block]]


def triples(context: Context, subject: Node | Block, properties: Items[Property] = ()) -> Block:
    node, found = (subject.subject, subject.triples) if isinstance(subject, Block) else (subject, [])
    for predicate, objects in properties:
        context.count_patterns(len(objects))
        for value in objects:
            if isinstance(value, Block):
                found.append(Triple(node, predicate, value.subject))
                found += value.triples
            else:
                found.append(Triple(node, predicate, value))
    return Block(node, found, context.at)


def predicate_objects(_: Context, predicate: Variable | Path, objects: list[Node | Block]) -> Property:
    return predicate, objects


def blank_with_properties(context: Context, properties: list[Property]) -> Block:
    return triples(context, fresh_blank(context), properties)


def collection(context: Context, members: list[Node | Block]) -> Block:
    cells = [fresh_blank(context) for _ in members]
    found: list[Triple] = []
    for cell, member, rest in zip(cells, members, [*cells[1:], _NIL], strict=True):
        found += triples(context, cell, [(_FIRST, [member]), (_REST, [rest])]).triples
    return Block(cells[0], found, context.at)


def fresh_blank(context: Context) -> Variable | Term:
    variable = context.hidden("b")
    return Term(BLANK, variable.name[1:]) if context.in_template else variable


def labelled_blank(context: Context, label: str) -> Variable | Term:
    check_name(label)
    if not context.in_template:
        context.label_uses.append((label, context.at))
    if label not in context.blanks:
        context.blanks[label] = fresh_blank(context)
    return context.blanks[label]


def nil(_: Context) -> Term:
    return _NIL


def rdf_type(_: Context) -> Term:
    return _TYPE


def bracketed_path(context: Context, path: Path) -> Path:
    if context.in_template:
        raise context.error("a CONSTRUCT template can't hold a property path")
    return path


def alternative(context: Context, choices: list[Path]) -> Path:
    context.count_patterns(len(choices))
    return bracketed_path(context, Alternative(tuple(choices)))


def sequence(context: Context, steps: list[Path]) -> Path:
    context.count_patterns(len(steps))
    return bracketed_path(context, Sequence(tuple(steps)))


def inverse(context: Context, path: Path) -> Path:
    return bracketed_path(context, Inverse(path))


def repeat(context: Context, path: Path, modifier: Literal["?", "*", "+"]) -> Path:
    return bracketed_path(context, Repeat(path, modifier))


def negated(context: Context, excluded: list[Term | Inverse]) -> Path:
    forward = Negated(tuple(step for step in excluded if isinstance(step, Term)))
    inverted = (step.path for step in excluded if isinstance(step, Inverse))
    backward = Negated(tuple(predicate for predicate in inverted if isinstance(predicate, Term)))
    if not backward.predicates:
        return bracketed_path(context, forward)
    if not forward.predicates:
        return Inverse(backward)
    return Alternative((forward, Inverse(backward)))
