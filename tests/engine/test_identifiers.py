"""One thing under different identifiers, and what `check` tells of them."""

from mediator.config import KeyTransform
from mediator.execute.check import check
from tests.support.given import Given

CANONICAL = "<https://w3id.org/obda/vocabulary#isCanonicalIRIOf>"
MRN = {"a": {"mrn": KeyTransform("MRN-", "", 7)}}


def records(store):
    rows = [("MRN-0012345", "padded"), ("MRN-12345", "short"), ("other", "odd"), ("MRN-0000007", "seven")]
    return Given(store, "mrn:text w:text", rows, "p/{mrn}", {"w": "w", "mrn": "mrn"}, "mrn", name="a")


def numbers(store):
    return Given(
        store,
        "id:int v:int",
        [(n, n) for n in (12345, *range(100, 200))],
        "p/{id}",
        {"v": "v"},
        "id",
        name="b",
    )


async def test_a_transformed_key_joins_and_is_looked_up(given, store, other):
    async with given(records(store), numbers(other), transforms=MRN) as ask:
        assert await ask("SELECT ?s ?w { ?s :w ?w }") == ["p/12345 padded", "p/7 seven"]
        assert await ask("SELECT ?s ?w { ?s :w ?w; :v ?v }") == ["p/12345 padded"]
        assert await ask("SELECT ?m ?w { <p/7> :w ?w; :mrn ?m }") == ["MRN-0000007 seven"]
        assert await ask("SELECT ?w { VALUES ?s { <p/7> <p/-7> <p/8> } ?s :w ?w }") == ["seven"]
        assert "Local engine" not in await ask.explain("SELECT ?w { <p/7> :w ?w }")


async def test_a_cross_reference_gives_canonical_iris(given, store, other):
    xref = Given(
        store, "mrn:int lab:text", [(1, "x"), (2, "y")], "p/{mrn}", {CANONICAL: "lab/{lab}"}, "lab", name="a"
    )
    labs = Given(other, "id:text r:int", [("x", 10), ("z", 30)], "lab/{id}", {"r": "r"}, "id", "Tested", "b")
    people = Given(other, "id:int n:text", [(1, "Ann"), (2, "Bo")], "p/{id}", {"n": "n"}, "id", name="c")
    async with given(xref, labs, people) as ask:
        assert await ask("SELECT ?s ?r { ?s a :Tested; :r ?r }") == ["lab/z 30", "p/1 10"]
        assert await ask("SELECT ?n ?r { ?s :n ?n OPTIONAL { ?s :r ?r } }") == ["Ann 10", "Bo -"]
        assert await ask("SELECT ?r { <p/1> :r ?r }") == ["10"]
        assert await ask("SELECT ?r { <lab/x> :r ?r }") == []


async def test_check_shows_a_join_that_matches_nothing(given, store, other):
    warnings = [
        x.message for x in await check(given.config(records(store), numbers(other))) if x.level == "warning"
    ]
    assert any(f"0 of 4 sampled in '{store}' are in '{other}' (0%)" in message for message in warnings), (
        warnings
    )


async def test_check_gives_the_match_rate(given, store, other):
    findings = await check(given.config(records(store), numbers(other), transforms=MRN))
    assert {finding.level for finding in findings} == {"note"}
    assert any(f"1 of 2 sampled in '{store}' are in '{other}' (50%)" in x.message for x in findings), findings


async def test_check_samples_a_join_condition(given):
    link = {"in": 'rr:parentTriplesMap :b; rr:joinCondition [ rr:child "code"; rr:parent "id" ]'}
    child = Given("postgresql", "id:int code:text", [(1, "100"), (2, "0101")], "c/{id}", link, name="a")
    assert any("1 of 2 sampled" in x.message for x in await check(given.config(child, numbers("sqlite"))))


async def test_check_compares_mappings_with_the_ontology_and_the_data(given):
    properties = {
        "nmae": "t",
        "age": "t",
        "friend": "t",
        "page": 'rr:column "t"; rr:termType rr:IRI',
        "born": 'rr:column "t"; rr:datatype xsd:date',
    }
    ontology = """:name a owl:DatatypeProperty. :age a owl:DatatypeProperty; rdfs:range xsd:integer.
        :friend a owl:ObjectProperty, owl:TransitiveProperty.
        :page a owl:ObjectProperty. :born a owl:DatatypeProperty."""
    table = Given("postgresql", "id:int t:text", [(1, "a b")], "p/{id}", properties)
    report = "\n".join(f"{x.level}: {x.message}" for x in await check(given.config(table, ontology=ontology)))
    for expected in (
        "has no property <http://e.org/nmae>; did you mean 'http://e.org/name'?",
        "but its range is <http://www.w3.org/2001/XMLSchema#integer>",
        "<http://e.org/friend> is given literals",
        "1 of 1 sampled values are no valid absolute IRI, such as 'http://e.org/a b'",
        "no valid <http://www.w3.org/2001/XMLSchema#date>",
        "t has no unique key",
        "note: ontology: friend is a TransitiveProperty is not used",
    ):
        assert expected in report
