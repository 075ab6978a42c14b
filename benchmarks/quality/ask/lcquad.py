"""Candidates for LC-QuAD 1, which has no graph: each gold query, and those that are one mistake away."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple
from urllib.parse import unquote

from rapidfuzz.fuzz import partial_ratio_alignment

from benchmarks.quality.ask import databases
from mediator.terms.term import literal
from mediator.terms.vocabulary import RDF_TYPE
from mediator.text.encoder import encode
from mediator.text.names import pieces
from nl_frontend import form as f
from nl_frontend.index import Index
from nl_frontend.link import Linker
from nl_frontend.links import Linked, Value
from nl_frontend.rank.lstm.training import Choice
from nl_frontend.schema import Attribute, Class, Relation, Schema
from tools.datasets.files import public

_RIVALS = 3
_TRIPLE = re.compile(r"(\?\w+|<[^>]+>)\s+<([^>]+)>\s+(\?\w+|<[^>]+>)")


class Fact(NamedTuple):
    """In words. A variable starts with a question mark."""

    subject: str
    predicate: str
    object: str


class Pattern(NamedTuple):
    facts: tuple[Fact, ...]
    classes: dict[str, str]
    type: str
    answer: str = "?uri"


def choices(part: str) -> Iterator[tuple[Schema, Choice]]:
    """The rival predicates are those of LC-QuAD that the sentence encoder finds nearest to the question."""
    listed = public("questions/lcquad1/predicates.txt").read_text("utf-8").replace(",", " ").split()
    predicates = sorted(set(map(_words, listed)))
    questions = databases.questions(f"lcquad1/{part}.jsonl.gz")
    nearness = encode([row["question"] for row in questions]) @ encode(predicates).T
    dice = Random(0)
    for row, near in zip(questions, nearness, strict=True):
        gold = _pattern(row["sparql"], row["type"])
        used = {fact.predicate for fact in gold.facts}
        rivals = [predicates[place] for place in (-near).argsort()[:9] if predicates[place] not in used]
        forms = list(dict.fromkeys(map(_form, (gold, *_mistakes(gold, rivals[:_RIVALS])))))
        dice.shuffle(forms)
        schema = _schema(forms)
        linked = _linked(row["question"], schema, forms)
        yield schema, Choice(linked, forms, [form == _form(gold) for form in forms])


def _words(iri: str) -> str:
    return " ".join(pieces(iri.strip("<>").rpartition("/")[2])).lower()


def _pattern(sparql: str, kind: str) -> Pattern:
    def name(term: str) -> str:
        """A resource's name loses what tells it from its namesakes: Mercury (planet)."""
        local = unquote(term.removesuffix(">").partition("/resource/")[2])
        return re.sub(r"_\(.*\)$", "", local).replace("_", " ").lstrip("?") or term

    triples = _TRIPLE.findall(sparql)
    facts = tuple(Fact(name(s), _words(p), name(o)) for s, p, o in triples if p != RDF_TYPE)
    return Pattern(facts, {s: _words(o) for s, p, o in triples if p == RDF_TYPE}, kind)


def _mistakes(gold: Pattern, rivals: Sequence[str]) -> Iterator[Pattern]:
    facts = gold.facts
    for place, fact in enumerate(facts):
        for rival in rivals:
            yield gold._replace(facts=(*facts[:place], fact._replace(predicate=rival), *facts[place + 1 :]))
    if gold.type != "boolean":
        yield gold._replace(type="list" if gold.type == "count" else "count")
    if len(facts) == 2:
        first, second = facts
        yield from (gold._replace(facts=(fact,)) for fact in facts if gold.answer in fact)
        if "?x" in first:
            yield gold._replace(answer="?x")
        if first.subject == second.subject or "?x" in first:
            swapped = first._replace(predicate=second.predicate), second._replace(predicate=first.predicate)
            yield gold._replace(facts=swapped)
    else:  # the fact read backwards
        yield gold._replace(facts=(Fact(*reversed(facts[0])),))


def _form(pattern: Pattern) -> f.Form:
    subjects = {fact.subject for fact in pattern.facts}
    if len(subjects) == 2 and not any(subject.startswith("?") for subject in subjects):
        left, right = (_select(pattern._replace(facts=(fact,))) for fact in pattern.facts)
        both = f.Combination("intersect", left, right)
        return f.Count(both) if pattern.type == "count" else both
    select = _select(pattern)
    if pattern.type == "count":
        return replace(select, outputs=(f.Aggregate("count", select.outputs[0], distinct=True),))  # type: ignore[arg-type]
    return f.Exists(select) if pattern.type == "boolean" else select


def _select(pattern: Pattern) -> f.Select:
    """Each subject is a member of a class. A predicate is a relation, or else an attribute."""
    subjects = list(dict.fromkeys(fact.subject for fact in pattern.facts))
    nodes = {
        subject: f.Node(Class(f"class:{place}:{label}", (label,)))
        for place, subject in enumerate(subjects)
        for label in [pattern.classes.get(subject, ("thing", "item")[place])]
    }
    output: f.Node | f.Field = nodes.get(pattern.answer, nodes[subjects[0]])
    named = [Fact(subject, "name", subject) for subject in subjects if not subject.startswith("?")]
    edges, where = [], []
    for fact in (*named, *pattern.facts):
        node, iri, labels = nodes[fact.subject], f"property:{fact.predicate}", (fact.predicate,)
        field = f.Field(node, Attribute(node.cls, iri, labels, naming=fact.predicate == "name"))
        if not fact.object.startswith("?"):
            where.append(f.Comparison(field, "=", Value(0, 0, "text", fact.object, field.attribute)))
        elif target := nodes.get(fact.object):
            edges.append(f.Edge(node, Relation(node.cls, iri, target.cls, labels), target))
        elif fact.object == pattern.answer:
            output = field
    return f.Select((output,), tuple(nodes.values()), tuple(edges), tuple(where))


def _schema(forms: Sequence[f.Form]) -> Schema:
    """In the order of the alphabet, which says nothing of the gold."""
    found = set(f.parts(tuple(forms)))
    classes = sorted((each for each in found if isinstance(each, Class)), key=repr)
    attributes = sorted((each for each in found if isinstance(each, Attribute)), key=repr)
    relations = sorted((each for each in found if isinstance(each, Relation)), key=repr)
    return Schema(tuple(classes), tuple(attributes), tuple(relations))


def _linked(question: str, schema: Schema, forms: Sequence[f.Form]) -> Linked:
    """The entities are given, each as a value of every attribute that some candidate compares it with."""
    linked = Linker(Index(schema, {}, {}, (), {})).link(question)
    values = []
    for value in sorted({each for each in f.parts(tuple(forms)) if isinstance(each, Value)}, key=repr):
        at = partial_ratio_alignment(value.text.lower(), question.lower())
        places = [
            place
            for place, token in enumerate(linked.tokens)
            if at and at.dest_start <= (token.start + token.end) / 2 <= at.dest_end
        ]
        if places:
            values.append(replace(value, start=places[0], end=places[-1] + 1, terms=(literal(value.text),)))
    return replace(linked, values=tuple(values))
