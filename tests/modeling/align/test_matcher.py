from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediator.modeling.align import Correspondence, Entity, align, candidates, match
from mediator.modeling.align.combiner import shipped_rounds, weigh
from mediator.modeling.align.evidence import Evidence
from mediator.modeling.align.matcher import chosen
from mediator.modeling.align.training import Example, train


def holding(links):
    return {tuple(iri.rpartition("#")[2] for iri in (x.subject, x.object)) for x in links if x.holds}


def table(side, name, /, **columns):
    iri = f"{side}#{name}"
    return [
        Entity(iri, "class", name),
        *(Entity(f"{iri}.{x}", "attribute", x, domain=[iri], values=values) for x, values in columns.items()),
    ]


def test_names_synonyms_meaning_and_structure(ontologies):
    links = align(*ontologies)
    assert holding(links) == {
        ("Person", "person"),
        ("Patient", "patients"),
        ("Doctor", "physician"),
        ("Nurse", "C0042"),
        ("Medicine", "drug"),
        ("treats", "treats_patient"),
        ("dateOfBirth", "birth_date"),
    }
    reasons = {link.subject_label: link.reason for link in links}
    assert reasons["Patient"].startswith("same name, parents match")
    assert reasons["Medicine"] == "same synonym ('medicine')"
    assert "domains match, ranges match" in reasons["treats"]


def under(parent, *children):
    return "".join(f":{child} rdfs:subClassOf :{parent} ." for child in children)


def test_parents_tell_namesakes_apart(turtle):
    banks = ":X1 rdfs:label 'bank' . :X2 rdfs:label 'bank' ."
    one = turtle("a", banks + under("Landform", "X1") + under("Company", "X2"))
    other = turtle("b", banks + under("Landform", "X2") + under("Company", "X1"))
    assert {("X1", "X2"), ("X2", "X1")} < holding(align(one, other))


def test_numerals_and_acronyms_are_read(turtle):
    one = turtle("a", under("Part", "RibII", "RibIV", "ICUBed"))
    other = turtle("b", under("Part", "Rib4", "SecondRib", "Rib3", "IntensiveCareUnitBed"))
    assert holding(align(one, other)) == {
        ("Part", "Part"),
        ("RibII", "SecondRib"),
        ("RibIV", "Rib4"),
        ("ICUBed", "IntensiveCareUnitBed"),
    }


def test_a_link_that_makes_a_class_impossible_is_only_proposed(turtle):
    one = turtle("a", under("Person", "Host", "Referee"))
    other = turtle(
        "b", under("Person", "Host") + under("Report", "Referee") + ":Report owl:disjointWith :Person ."
    )
    links = {link.subject_label: link for link in align(one, other)}
    assert (links["Person"].status, links["Referee"].status) == ("matched", "proposed")
    assert links["Referee"].reason.endswith("which are disjoint")


def test_properties_need_no_domain(turtle):
    classes = under("Person", "Patient", "Doctor")
    one = turtle("a", classes + ":name a owl:DatatypeProperty . :treats a owl:ObjectProperty .")
    other = turtle("b", classes + ":hasName rdfs:domain :Person . :treats rdfs:range :Patient .")
    assert {("name", "hasName"), ("treats", "treats")} < holding(align(one, other))


def test_values_decide_where_names_say_nothing():
    random = Random(0)
    towns, groups = ["Leeds", "York", "Hull", "Bath"], ["A+", "O-", "AB+", "B-"]
    dates = [f"19{random.randint(40, 99)}-0{random.randint(1, 9)}-1{day % 9}" for day in range(80)]
    left = table("a", "patient", town=towns * 10, blood_group=groups * 10, born=dates[:40])
    right = table("b", "patient", f1=dates[40:], f2=towns * 5, f3=groups * 5)
    assert holding(match(left, right)) == {
        ("patient", "patient"),
        ("patient.town", "patient.f2"),
        ("patient.blood_group", "patient.f3"),
        ("patient.born", "patient.f1"),
    }


def test_columns_follow_their_tables_among_many():
    names = "ward nurse drug invoice vehicle supplier room shift meal device visitor donor".split()  # noqa: SIM905
    columns = dict.fromkeys(("id", "name", "created", "status", "note"), ())
    left, right = ([x for name in names for x in table(side, name, **columns)] for side in "ab")
    assert holding(match(left, right[::-1])) == {(x.iri[2:], x.iri[2:]) for x in left}


def test_decisions_stand_and_free_the_runner_up():
    left = table("a", "ward", phone=[], beds=[])
    right = table("b", "ward", phone=[], phone_number=[], size=[])
    assert ("ward.phone", "ward.phone") in holding(match(left, right))
    earlier = [
        Correspondence("a#ward.phone", "b#ward.phone", status="rejected"),
        Correspondence("b#ward.size", "a#ward.beds", status="accepted"),
        Correspondence("a#ward", "b#ward", 0.1, other={"note": "ask Ann"}),
        Correspondence("a#gone", "b#ward", other={"note": "ask Bob"}),
    ]
    links = match(left, right, earlier)
    assert links[:2] == earlier[:2]
    assert holding(links[2:]) == {("ward", "ward"), ("ward.phone", "ward.phone_number")}
    assert next(link for link in links if link.subject == "a#ward").other == {"note": "ask Ann"}
    assert (links[-1].status, links[-1].other) == ("proposed", {"note": "ask Bob"})


def test_what_both_sides_share_is_not_reported(ontologies):
    assert align(ontologies[0], ontologies[0]) == []


def test_candidates_include_the_losers():
    links = candidates(table("a", "ward", phone=[]), table("b", "ward", phone=[], fax=[]))
    assert [link.object for link in links if link.subject == "a#ward.phone"] == ["b#ward.phone", "b#ward.fax"]


def _side(side):
    names = st.one_of(st.text(max_size=8), st.sampled_from(["of", "a", "the", "1", "id", "x_y", "date of"]))
    iris = st.lists(st.sampled_from([f"{side}{n}" for n in range(5)]), max_size=2)
    values = st.lists(st.one_of(names, st.just("9" * 99)), max_size=3)
    links = dict.fromkeys(("parents", "disjoints", "equivalents", "domain", "range", "restrictions"), iris)
    kinds = st.sampled_from(["class", "relation", "attribute"])
    each = [st.builds(Entity, st.just(f"{side}{n}"), kinds, names, values=values, **links) for n in range(4)]
    return st.tuples(*each).flatmap(lambda all: st.integers(0, 4).map(lambda size: all[:size]))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(_side("a"), _side("b"))
def test_any_names_and_cycles_give_links_between_like_kinds(left, right):
    ours, theirs = ({entity.iri: entity.kind for entity in side} for side in (left, right))
    for link in match(left, right):
        assert ours[link.subject] == theirs[link.object]
        assert 0 <= link.confidence <= 1


def test_training_learns_what_the_references_teach():
    names = "ward nurse drug invoice vehicle supplier room shift".split()  # noqa: SIM905
    evidence = Evidence(*([Entity(f"{side}#{x}", "class", x) for x in names] for side in "ab"))
    same = evidence.pairs.left + len(names) == evidence.pairs.right
    for truth, wanted in ((same, {(x, x) for x in names}), (same & False, set())):
        assert holding(chosen(weigh(evidence, train([Example(evidence, truth)])))) == wanted


def test_the_shipped_weights_name_only_features_that_exist():
    sample = table("a", "ward", beds=["7"])
    features = weigh(Evidence(sample, sample), shipped_rounds()).features
    assert {name for each in shipped_rounds() for case in each.values() for name in case} <= set(features)


def test_ontoconnect_uses_names_and_neighbours(ontologies):
    pytest.importorskip("torch")
    links = align(*ontologies, method="ontoconnect")
    assert {("Person", "person"), ("Patient", "patients"), ("Nurse", "C0042")} <= holding(links)
    assert not {"Invoice", "treats"} & {link.subject_label for link in links}
    assert links[0].reason.endswith("by neighbours")
