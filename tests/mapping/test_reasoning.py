"""The closures against a naive chase, which applies each axiom to facts and invents the missing values."""

import random

import pytest

from mediator.mapping.ontology import Role, read_ontology
from tests.mapping.support import EX, write

CLASSES, PROPERTIES = list("ABCDEF"), list("pqrs")
PREFIXES = f"""@prefix : <{EX}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


def random_axiom(rng):
    def role():
        return rng.choice(PROPERTIES), rng.random() < 0.3

    def expression(connective, depth=0):
        roll = rng.random()
        if roll < 0.5:
            return "class", rng.choice(CLASSES)
        if roll < 0.85 or depth > 1:
            return "some", role(), rng.choice([None, *CLASSES]) if connective == "intersectionOf" else None
        return connective, [expression(connective, depth + 1) for _ in range(2)]

    name, cls = rng.choice(PROPERTIES), ("class", rng.choice(CLASSES))
    choices = [
        ("subClassOf", expression("unionOf"), expression("intersectionOf")),
        ("equivalentClass", cls, ("class", rng.choice(CLASSES))),
        (rng.choice(["domain", "range"]), role(), expression("intersectionOf")),
        ("subPropertyOf", role(), role()),
        (rng.choice(["equivalentProperty", "inverseOf"]), (name, False), role()),
        ("SymmetricProperty", (name, False)),
        ("ReflexiveProperty", (name, False)),
    ]
    return rng.choices(choices, [10, 1, 6, 4, 2, 1, 0.4])[0]


def turtle(value):
    match value:
        case name, bool(inverse):
            return f"[ owl:inverseOf :{name} ]" if inverse else f":{name}"
        case "class", name:
            return f":{name}"
        case "some", role, filler:
            filler = f":{filler}" if filler else "owl:Thing"
            return f"[ owl:onProperty {turtle(role)} ; owl:someValuesFrom {filler} ]"
        case "unionOf" | "intersectionOf" as connective, members:
            return f"[ owl:{connective} ( {' '.join(map(turtle, members))} ) ]"
        case trait, role:
            return f"{turtle(role)} a owl:{trait} ."
        case kind, left, right:
            prefix = "owl" if kind.startswith(("equivalent", "inverse")) else "rdfs"
            return f"{turtle(left)} {prefix}:{kind} {turtle(right)} ."


class Chase:
    """One invented value serves each existential, which changes nothing for the named individuals."""

    def __init__(self, axioms, facts):
        self.facts = set(facts)
        size = None
        while size != len(self.facts):
            size = len(self.facts)
            for axiom in axioms:
                self.apply(*axiom)

    def pairs(self, role):
        return [fact[1:][:: -1 if role[1] else 1] for fact in self.facts if fact[0] == role[0]]

    def link(self, role, pair):
        self.facts.add((role[0], *pair[:: -1 if role[1] else 1]))

    def members(self, expression):
        match expression:
            case "class", name:
                return [fact[1] for fact in self.facts if fact[0] == name]
            case "some", role, _:
                return [pair[0] for pair in self.pairs(role)]
            case _, parts:
                return [each for part in parts for each in self.members(part)]

    def add(self, individual, expression):
        match expression:
            case "class", name:
                self.facts.add((name, individual))
            case "some", role, filler:
                self.link(role, (individual, expression))
                if filler:
                    self.facts.add((filler, expression))
            case _, parts:
                for part in parts:
                    self.add(individual, part)

    def apply(self, kind, left, right=None):
        match kind:
            case "subClassOf":
                for individual in self.members(left):
                    self.add(individual, right)
            case "domain" | "range":
                for pair in self.pairs(left):
                    self.add(pair[kind == "range"], right)
            case "subPropertyOf":
                for pair in self.pairs(left):
                    self.link(right, pair)
            case "equivalentClass" | "equivalentProperty":
                inclusion = "subClassOf" if kind == "equivalentClass" else "subPropertyOf"
                self.apply(inclusion, left, right)
                self.apply(inclusion, right, left)
            case "inverseOf":
                self.apply("equivalentProperty", left, (right[0], not right[1]))
            case "SymmetricProperty":
                self.apply("subPropertyOf", left, (left[0], True))
            case "ReflexiveProperty":
                for individual in {each for fact in self.facts for each in fact[1:]}:
                    self.link(left, (individual, individual))

    def classes(self, individual):
        return {EX + cls for cls in CLASSES if (cls, individual) in self.facts}


@pytest.mark.parametrize("seed", range(150))
def test_closures_match_the_chase(tmp_path, seed):
    rng = random.Random(seed)
    axioms = [random_axiom(rng) for _ in range(rng.randint(1, 12))]
    lines = [f":{cls} a owl:Class ." for cls in CLASSES] + [
        f":{name} a owl:ObjectProperty ." for name in PROPERTIES
    ]
    ontology = read_ontology([write(tmp_path, "o.ttl", PREFIXES + "\n".join([*lines, *map(turtle, axioms)]))])

    classes_of, roles_of = {}, {}
    for cls in CLASSES:
        chase = Chase(axioms, [(cls, "a")])
        classes_of[EX + cls] = chase.classes("a")
        assert ontology.reflexive == {EX + name for name in PROPERTIES if (name, "a", "a") in chase.facts}
    for name in PROPERTIES:
        chase = Chase(axioms, [(name, "a", "b")])
        classes_of[Role(EX + name, False)], classes_of[Role(EX + name, True)] = (
            chase.classes("a"),
            chase.classes("b"),
        )
        roles_of[EX + name] = {
            Role(EX + other, inverse)
            for other in PROPERTIES
            for inverse in (False, True)
            if ("a", "b") in chase.pairs((other, inverse))
        }

    for concept, classes in classes_of.items():
        assert ontology.superclasses(concept) == classes
    for cls in ontology.classes:
        expected = {concept for concept, classes in classes_of.items() if cls in classes}
        assert ontology.subconcepts(cls) & classes_of.keys() == expected
    for name, roles in roles_of.items():
        assert ontology.superroles(name) == roles
        assert ontology.subroles(name) == {
            Role(other, role.inverse)
            for other, wider in roles_of.items()
            for role in wider
            if role.property == name
        }
