"""Applies an ontology's OWL 2 QL axioms to facts until nothing new follows.

Each existential restriction has one witness: a blank node that stands for every individual that it implies.
The facts that mention no witness are then exactly the entailed ones. With witnesses, a query finds all its
certain answers, and more only if it joins two different individuals through a witness.
"""

from collections import defaultdict
from operator import itemgetter

from mediator.terms.term import BLANK, IRI, Term, iri
from mediator.terms.vocabulary import OWL, RDF, RDF_TYPE, RDFS

_WITNESS = "witness of "
_THING = iri(OWL + "Thing")


def is_witness(term):
    return term.kind == BLANK and term.text.startswith(_WITNESS)


class Facts:
    def __init__(self):
        self.members = defaultdict(set)
        """By class."""
        self.pairs = defaultdict(set)
        """By the IRI of any property but rdf:type."""

    def add(self, subject, predicate, object):
        if predicate == RDF_TYPE:
            self.members[object].add(subject)
        else:
            self.pairs[predicate].add((subject, object))


def chase(facts, ontology):
    said = defaultdict(dict)
    for s, p, o in ontology:
        said[s][p.text] = o

    # An extent is ("class", term), ("role", IRI, inverse), or ("some", IRI, inverse) for a role's subjects.
    def role(node, inverse=False, kind="role"):
        if node.is_iri:
            return kind, node.text, inverse
        return role(said[node][OWL + "inverseOf"], not inverse, kind)

    def items(node):
        rest = said[node]
        return [rest[RDF + "first"], *items(rest[RDF + "rest"])] if rest else []

    def narrower(node):
        if node.is_iri:
            return [("class", node)]
        if said[node].get(OWL + "someValuesFrom") in (_THING, iri(RDFS + "Literal")):
            return [role(said[node][OWL + "onProperty"], kind="some")]
        return [x for item in items(said[node].get(OWL + "unionOf")) for x in narrower(item)]

    def wider(node):
        if node.is_iri:
            return [] if node == _THING else [("class", node)]
        if filler := said[node].get(OWL + "someValuesFrom"):
            witness = Term(BLANK, _WITNESS + node.text)
            # It has the filler's classes once it is used, so they follow from a role of its own.
            own = ("role", witness.text, False)
            inclusions.append((own, role(said[node][OWL + "onProperty"])))
            inclusions.extend((("some", witness.text, True), x) for x in wider(filler))
            return [("witness", witness)]
        return [x for item in items(said[node].get(OWL + "intersectionOf")) for x in wider(item)]

    inclusions = []
    for s, p, o in ontology:
        both = [(s, o), (o, s)] if p.text.startswith(OWL + "equivalent") else [(s, o)]
        if p.text in (RDFS + "subClassOf", OWL + "equivalentClass"):
            inclusions += [(x, y) for a, b in both for x in narrower(a) for y in wider(b)]
        elif p.text in (RDFS + "subPropertyOf", OWL + "equivalentProperty"):
            inclusions += [(role(a), role(b)) for a, b in both]
        elif p.text in (RDFS + "domain", RDFS + "range"):
            inclusions += [(role(s, p.text == RDFS + "range", "some"), y) for y in wider(o)]
        elif p.text == OWL + "inverseOf" and s.is_iri:
            inclusions += [(role(s), role(o, True)), (role(o), role(s, True))]
        elif o == iri(OWL + "SymmetricProperty"):
            inclusions.append((role(s), role(s, True)))
    _saturate(facts, inclusions)


def _turned(pairs):
    return {(o, s) for s, o in pairs if o.kind in (IRI, BLANK)}


def _saturate(facts, inclusions):
    def stored(extent):
        return facts.members[extent[1]] if extent[0] == "class" else facts.pairs[extent[1]]

    def read(extent):
        if extent[0] == "class":
            return stored(extent)
        if extent[0] == "role":
            return _turned(stored(extent)) if extent[2] else stored(extent)
        return {x for x in set(map(itemgetter(extent[2]), stored(extent))) if x.kind in (IRI, BLANK)}

    sizes = {}
    while pending := [x for x in inclusions if sizes.get(x) != len(stored(x[0]))]:
        for source, target in pending:
            sizes[source, target] = len(stored(source))
            found = read(source)
            if target[0] == "witness":
                facts.pairs[target[1].text].update((member, target[1]) for member in found)
            else:
                stored(target).update(_turned(found) if target[0] == "role" and target[2] else found)
    for name in [name for name in facts.pairs if name.startswith(_WITNESS)]:
        del facts.pairs[name]
    for pairs in facts.pairs.values():
        # A value that the data gives leaves a witness nothing to stand for.
        if unknown := [(s, o) for s, o in pairs if o.kind == BLANK and is_witness(o)]:
            valued = {s for s, o in pairs if o.is_literal}
            pairs.difference_update(pair for pair in unknown if pair[0] in valued)
