"""Chooses a class for each table: by its name, then by its columns, its links and its parent table."""

from collections.abc import Iterator, Sequence

from mediator.mapping.ontology import Role
from mediator.modeling.onto.choice import SURE, Option
from mediator.modeling.onto.identity import parents
from mediator.modeling.onto.target import SAME
from mediator.modeling.onto.things import Study, Thing
from mediator.modeling.onto.wording import words

_BY_CONTENT = 0.72  # what columns and links alone can give, if there are enough and all agree
_ENOUGH = 3
_BY_PARENT = 0.3
_STRAY = 0.95  # a class that is only declared gives way to a namesake with a place in the ontology


def choose_classes(study: Study, things: Sequence[Thing]) -> None:
    among = study.target.classes
    named = {
        thing: {cls: _by_name(study, thing, cls) for cls in study.wording.nearest(thing.names, among)}
        for thing in things
    }
    likely = {thing: thing.classes for thing in study.things}
    for thing, scores in named.items():
        best = max(scores, key=scores.__getitem__)
        likely[thing] = study.chooser.wanted(thing.iri, "class") or [best] * (scores[best] >= SURE)
    options = (option for thing in things for option in _options(study, thing, named[thing], likely))
    for option in study.chooser.choose(options):
        option.use.classes.append(option.object)


def _by_name(study: Study, thing: Thing, cls: str) -> float:
    """A patient note is no patient, nor is a patient one, so the last words have to agree."""
    likeness = study.wording.likeness(thing.names, cls)
    heads = [words(name.partition(" of ")[0])[-1] for name in study.wording.names[cls]]
    own = words(thing.name.partition(" of ")[0])[-1]
    agree = likeness > 0.9 or any(study.wording.word_likeness(own, head) > 0.5 for head in heads)
    return likeness if agree else 0.75 * likeness


def _options(
    study: Study, thing: Thing, named: dict[str, float], likely: dict[Thing, list[str]]
) -> Iterator[Option[Thing]]:
    target = study.target
    clues = [*_column_clues(study, thing), *_link_clues(study, thing, likely)]
    above = [cls for edge in parents(thing) for cls in likely[edge.target]]
    suggested = (
        end for roles in clues for role in roles for end in target.ends(role) if end in target.entities
    )
    for cls in dict.fromkeys((*named, *suggested, *study.chooser.wanted(thing.iri, "class"))):
        name = named[cls] if cls in named else _by_name(study, thing, cls)
        fits = [max((target.fit([cls], role) for role in roles), default=0) for roles in clues]
        agreeing = sum(1.0 if fit == SAME else 0.5 * (fit > 0.9) for fit in fits)
        score = name + (1 - name) * _BY_CONTENT * agreeing / max(len(clues), _ENOUGH)
        reasons = ["similar names"] * (name > 0.4) + ["its columns suit the class"] * (agreeing >= 1)
        if any(cls != parent and target.is_under(cls, parent) for parent in above):
            score += (1 - score) * _BY_PARENT
            reasons.append("its key refers to a table of a wider class")
        score *= 1.0 if target.is_used(cls) else _STRAY
        claim = thing.relation.source, cls
        yield Option(thing.iri, thing.relation.name, cls, score, "; ".join(reasons), thing, claim=claim)


def _column_clues(study: Study, thing: Thing) -> Iterator[list[Role]]:
    """For each column, the properties with a stated domain that its name suggests."""
    for attribute in thing.payload:
        texts = study.texts(thing, attribute)
        nearest = study.wording.nearest(texts, study.target.attributes)
        roles = (Role(name) for name in nearest if study.wording.likeness(texts, name) >= SURE)
        yield [role for role in roles if study.target.ends(role)]


def _link_clues(study: Study, thing: Thing, likely: dict[Thing, list[str]]) -> Iterator[list[Role]]:
    """For each link, the properties that lead to just its target's class."""
    for edge in thing.edges:
        if edge not in parents(thing):
            yield [role for cls in likely[edge.target] for role in study.target.leading_to(cls)]
