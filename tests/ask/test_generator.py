"""The grammar, the shipped network and the ranker, over the made-up domain that training holds out."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from mediator.sparql.parser import parse
from nl_frontend import form as f
from nl_frontend.candidates import Generator
from nl_frontend.candidates.focus import focus
from nl_frontend.candidates.grammar import walk
from nl_frontend.candidates.meaning import meaning
from nl_frontend.candidates.scene import Scene
from nl_frontend.candidates.steps import DeadEnd
from nl_frontend.construct import UnfitError, construct
from nl_frontend.link import Linker
from nl_frontend.links import Value
from nl_frontend.rank import Ranker
from nl_frontend.schema import Attribute, Class, Relation, Schema
from nl_frontend.training.corpus import HELD_OUT_DOMAIN
from nl_frontend.training.forced import forced_beam
from nl_frontend.training.gold import Inexpressible
from nl_frontend.training.oracle import path_to
from nl_frontend.training.synthetic.questions import question
from nl_frontend.training.synthetic.world import modelled

WORLD = modelled(HELD_OUT_DOMAIN, Random(3))
SCHEMA = WORLD.index.schema
link = Linker(WORLD.index).link


def values(form):
    return {part.text for part in f.parts(form) if isinstance(part, Value)}


def test_the_oracle_rebuilds_made_up_forms():
    random, rebuilt = Random(0), 0
    for _ in range(200):
        text, form = question(WORLD, random)
        linked = link(text)
        with suppress(Inexpressible):  # where the linker misses a value
            found = path_to(form, Scene(SCHEMA, linked)).form
            rebuilt += 1
            partial = any(value.match == "part" for value in linked.values)  # may stand for several names
            if not (partial or isinstance(form, f.Exists) or "than" in text or "most" in text):
                assert meaning(found) == meaning(form), text
    assert rebuilt > 190


def test_any_walk_that_ends_is_valid_sparql():
    random, finished = Random(0), 0
    scene = Scene(SCHEMA, link("top 3 bronze paintings from Peru made after 1900 or worth 5000"))
    for _ in range(400):
        step = next(walking := walk(scene))
        try:
            while options := [scene.options[number] for number in step.marks().nonzero()[0]]:
                step = walking.send(
                    "end" if "end" in options and random.random() < 0.7 else random.choice(options)
                )
        except StopIteration as stop:
            try:
                parse(construct(stop.value, WORLD.index))
                finished += 1
            except UnfitError:
                pass
        except DeadEnd:
            pass
    assert finished > 100


@pytest.mark.parametrize(
    ("text", "kind", "constants"),
    [
        ("how many artists are from Kenya or Ghana", "count", {"Kenya", "Ghana"}),
        ("are there any sculptures worth more than 5 million", "boolean", {"sculpture", "5000000"}),
        ("which galleries in lima are open on monday", "list", {"Lima", "Monday"}),
    ],
)
def test_the_first_candidate_keeps_every_condition(text, kind, constants):
    candidates = Ranker(SCHEMA).rank(link(text))
    assert (f.question_type(candidates[0].form), values(candidates[0].form)) == (kind, constants)
    confidences = [each.confidence for each in candidates]
    assert confidences == sorted(confidences, reverse=True)
    assert len({meaning(each.form) for each in candidates}) == len(candidates)


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("what percentage of the artists are from Kenya", f.Share),
        ("exhibitions per month", f.Period),
        ("ratio of total visitors to total ticket price of exhibitions", f.Arithmetic),
    ],
)
def test_a_figure_is_worked_out(text, part):
    outputs = Ranker(SCHEMA).rank(link(text))[0].form.outputs
    assert any(isinstance(output, part) for output in outputs)


def test_the_first_of_each_group_is_no_limit():
    form = Ranker(SCHEMA).rank(link("the youngest artist of each nationality"))[0].form
    assert (form.limit, form.within.node.cls.labels[0]) == (None, "artist")


def test_one_node_cannot_have_two_names():
    scene = Scene(SCHEMA, link("galleries in Lima and in Perth"))
    cities = [x for x in scene.values if x.attribute and "gallery" in x.attribute.owner.iri]
    node = f.Node(cities[0].attribute.owner)
    both = tuple(f.Comparison(f.Field(node, x.attribute), "=", x) for x in cities)
    path_to(f.Select((node,), (node,), where=(f.AnyOf(tuple((x,) for x in both)),)), scene)
    with pytest.raises(Inexpressible):
        path_to(f.Select((node,), (node,), where=both), scene)


def test_a_condition_that_the_schema_lacks_is_not_accounted_for():
    first = Ranker(SCHEMA).rank(link("list the bearded artists from Kenya"))[0]
    assert [place for place, chance in enumerate(first.accounted) if chance < 0.5] == [2]
    assert first.foreign[2] > 0.5


def test_a_question_about_other_data_is_doubted():
    known, foreign = (
        Ranker(SCHEMA).rank(link(x))[0] for x in ("list the artists", "list the tyre pressures")
    )
    assert foreign.answerable < 0.5 < known.answerable
    assert foreign.confidence < known.confidence


def test_a_forced_walk_scores_as_it_did_in_the_beam():
    beam = Generator(SCHEMA).beam(link("the oldest sculpture"))
    (forced,) = forced_beam(beam.scene, [beam.walks[0].form]).walks
    assert forced.log_probability == pytest.approx(beam.walks[0].log_probability, abs=0.2)


def test_a_large_schema_is_cut_to_the_named_classes_and_the_path_between():
    fillers = tuple(Class(f"x:{number}", (f"filler {number}",)) for number in range(500))
    large = Schema(
        (*fillers, *SCHEMA.classes),
        (*(Attribute(each, f"{each.iri}.code", ("code",)) for each in fillers), *SCHEMA.attributes),
        (
            *(Relation(each, f"{each.iri}.of", SCHEMA.classes[0], ("of",)) for each in fillers),
            *SCHEMA.relations,
        ),
    )
    linked = Linker(replace(WORLD.index, schema=large)).link("artists from Peru with a gallery in Lima")
    part = focus(large, linked, 88)
    assert len(part.items) <= 88
    assert set(SCHEMA.classes) <= set(part.classes)
    assert values(Ranker(large).rank(linked)[0].form) == {"Peru", "Lima"}
