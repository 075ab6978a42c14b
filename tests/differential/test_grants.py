"""A limited user's graph, against the definition worked out on the data."""

from random import Random

import pyoxigraph as ox
import pytest

from mediator.config import Grant
from mediator.errors import ConfigError
from mediator.execute.view import View
from tests.differential.queries import QueryMaker
from tests.differential.stores import stored
from tests.differential.trial import verdict_on
from tests.differential.worlds import CLASSES, EX, GRAPHS, INVERSE, LINKS, RDF_TYPE, RDFS, World
from tests.support.answers import term
from tests.support.engines import opened, rows_of


def some_grant(world, random):
    def some(names, least, most, chance):
        return (
            frozenset(random.sample(names, random.randint(least, most))) if random.random() < chance else None
        )

    classes, properties = [EX + x for x in CLASSES], [EX + x for x in (*LINKS, *world.properties)]
    return Grant(
        graphs=some(["default", "default", *(EX + x for x in GRAPHS)], 2, 3, 0.2),
        classes=some(classes, 1, 3, 0.5),
        properties=some(properties, 4, 7, 0.3),
        hidden_classes=some(classes, 1, 1, 0.4) or frozenset(),
        hidden_properties=some(properties, 1, 2, 0.4) or frozenset(),
    )


def closure(names, pairs):
    while more := {b for a, b in pairs if a in names} - names:
        names = names | more
    return names


def classes_by_resource(quads):
    found = {}
    for quad in quads:
        if quad.predicate == RDF_TYPE:
            found.setdefault(quad.subject, set()).add(quad.object.value)
    return found


def allowed(world, grant):
    """The most that may be seen, and the resources of which some rows may be hidden besides."""
    axioms = [(EX + a, relation.removeprefix(RDFS), EX + b) for a, relation, b in world.axioms]
    upward = [(a, b) for a, relation, b in axioms if relation == "subClassOf"]
    downward = [(b, a) for a, relation, b in axioms if relation in ("subClassOf", "subPropertyOf", INVERSE)]
    downward += [(a, b) for a, relation, b in axioms if relation == INVERSE]
    shown = (
        {EX + x for x in CLASSES}
        if grant.classes is None
        else closure(closure(grant.classes, downward), upward)
    )
    shown -= closure(grant.hidden_classes, downward)

    def has_words(quad):
        name, probe = quad.predicate.value, ox.Quad(ox.BlankNode(), quad.predicate, ox.BlankNode())
        implied = classes_by_resource(world.entail({quad if quad.predicate == RDF_TYPE else probe}))
        graph = "default" if quad.graph_name == ox.DefaultGraph() else quad.graph_name.value
        listed = grant.properties is None or name in closure(grant.properties, downward)
        return (
            (grant.graphs is None or graph in grant.graphs)
            and (quad.predicate == RDF_TYPE or listed)
            and name not in closure(grant.hidden_properties, downward)
            and shown.issuperset(x for own in implied.values() for x in own)
        )

    kept = set(filter(has_words, world.stated))
    every, visible = classes_by_resource(world.quads), classes_by_resource(world.entail(set(kept)))

    def is_allowed(node, as_value):
        listed = grant.classes is None or grant.classes & visible.get(node, set())
        return not grant.hidden_classes & every.get(node, set()) and (
            listed or (as_value and node not in every)
        )

    kept = {x for x in kept if is_allowed(x.subject, False) and is_allowed(x.object, True)}
    return world.entail(kept), {term(node) for node, own in every.items() if own - shown}


def as_row(quad):
    return (*map(term, quad.triple), None if quad.graph_name == ox.DefaultGraph() else term(quad.graph_name))


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("placement", ["postgresql", "sqlite+mongodb"])
async def test_a_user_sees_what_the_grant_allows_and_no_more(placement, seed, tmp_path, urls):
    world = World(Random(f"grants {placement} {seed}"), placement.split("+"), blank_nodes=False)
    with stored(world, tmp_path, urls) as config:
        async with opened(config) as engine:
            for number in range(4):
                grant = some_grant(world, Random(f"{seed} {number}"))
                view = View(engine, grant)
                try:
                    seen = set(await rows_of(await view.materialize()))
                except ConfigError:  # this world lacks one of the names
                    continue
                quads, twofold = allowed(world, grant)
                most = set(map(as_row, quads))
                assert not seen - most, grant
                assert not [row for row in most - seen if twofold.isdisjoint(row)], grant
                quads = [quad for quad in quads if as_row(quad) in seen]
                document = ox.serialize(quads, format=ox.RdfFormat.N_QUADS)
                for shape in range(4):
                    text = QueryMaker(world, f"{seed} {number} {shape}", "0").query()
                    assert (await verdict_on(view, text, document, quads))[1] is None, (grant, text)
                await view.close()
