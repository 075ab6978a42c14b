import asyncio
import pickle

import pytest

from mediator import Mediator
from mediator.errors import ConfigError
from nl_frontend.construct import construct
from nl_frontend.form import Aggregate, Comparison, Edge, Field, Node, Select
from nl_frontend.index import build_index, reading
from nl_frontend.link import Linker
from nl_frontend.link.lookup import with_lookups
from nl_frontend.links import Value
from tests.support.asking import attribute, index_of, triples_map, write_graph

SCRIPT = """
CREATE TABLE car (id INTEGER PRIMARY KEY, model TEXT, power TEXT, built TEXT, zip TEXT,
    plate TEXT, maker INT);
CREATE INDEX by_plate ON car (plate);
CREATE TABLE maker (id INTEGER PRIMARY KEY, full_name TEXT, country TEXT);
INSERT INTO maker VALUES (1, 'Škoda Auto', 'Czechia'), (2, 'Fiat', 'Italy');
INSERT INTO car VALUES (1, 'Fabia', '90', '2019-05-01', '01234', 'AB 123', 1),
    (2, 'fabia ', 'null', '2020-01-31', '20095', 'Secret Plate', 1),
    (3, 'Panda', '7.5', NULL, NULL, 'C 9', 2);
"""
MAPS = [
    triples_map(
        "car",
        "car/{id}",
        "Car",
        modelName="model",
        horse_power="power",
        built="built",
        zip="zip",
        plate="plate",
        madeBy="maker/{maker}",
    ),
    triples_map("maker", "maker/{id}", "CarMaker", fullName="full_name", country="country"),
]
ONTOLOGY = """:plate rdfs:subPropertyOf :mark ; rdfs:label "Kennzeichen"@de, "Licence plate"@en ;
    skos:altLabel "tag" .
:zip rdfs:subPropertyOf :mark . :makes owl:inverseOf :madeBy ."""


@pytest.fixture
def config(tmp_path):
    return lambda settings="": write_graph(tmp_path, SCRIPT, MAPS, ONTOLOGY, f"[ask]\n{settings}")


def test_labels_come_from_the_ontology_or_else_from_names(config):
    index = index_of(config())
    assert [cls.labels[0] for cls in index.schema.classes] == ["car", "car maker"]
    assert {"kennzeichen", "tag"} <= set(attribute(index, "licence plate").labels)
    assert [relation.labels for relation in index.schema.relations] == [("made by", "makes")]
    assert [index.schema.name_of(cls).labels[0] for cls in index.schema.classes] == [
        "model name",
        "full name",
    ]


def test_text_is_a_number_or_a_date_where_all_of_it_spells_one(config):
    index = index_of(config())
    kinds = [attribute(index, label).kind for label in ("horse power", "built", "zip", "model name")]
    assert kinds == ["number", "date", "text", "text"]


def test_a_value_has_all_its_spellings(config):
    index = index_of(config())
    assert [term.text for term in index.stored[attribute(index, "model name")]["fabia"]] == [
        "Fabia",
        "fabia ",
    ]


@pytest.mark.parametrize("setting", ["exclude", "unindexed"])
def test_values_that_are_kept_out_are_not_held_under_a_superproperty_either(config, setting):
    index = index_of(config(f'{setting} = ["plate"]'))
    assert b"Secret" not in pickle.dumps(index)
    assert any(x.iri.endswith("plate") for x in index.schema.attributes) == (setting == "unindexed")


def test_a_misspelt_exclusion_is_an_error(config):
    path = config('exclude = ["plates"]')
    with pytest.raises(
        ConfigError, match=r"ask\.exclude: no class has a property 'plates'; did you mean 'plate'"
    ):
        index_of(path)
    with Mediator(path) as mediator:
        assert any(x.level == "error" and "plates" in x.message for x in mediator.check())


def test_names_join_classes_that_no_mapping_relates(tmp_path):
    script = """CREATE TABLE land (name TEXT PRIMARY KEY);
    CREATE TABLE peak (name TEXT PRIMARY KEY, land TEXT);
    INSERT INTO land VALUES ('Kenya'), ('Nepal'), ('Peru'), ('Malta');
    INSERT INTO peak VALUES ('Batian', 'Kenya'), ('Lhotse', 'Nepal'), ('Makalu', 'Nepal'),
        ('Misti', 'Peru');"""
    maps = [
        triples_map("land", "land/{name}", "Land", landName="name"),
        triples_map("peak", "peak/{name}", "Peak", peakName="name", land="land"),
    ]
    with Mediator(write_graph(tmp_path, script, maps)) as mediator:
        index = build_index(mediator)
        (relation,) = index.schema.relations
        peak, land = Node(relation.subject), Node(relation.object)
        nepal = Comparison(Field(land, attribute(index, "land name")), "=", Value(0, 0, "text", "nepal"))
        form = Select((Aggregate("count", peak),), (peak, land), (Edge(peak, relation, land),), (nepal,))
        assert list(mediator.query(construct(form, index))) == [{"count": 2}]


def test_past_the_cap_only_indexed_columns_are_searched(config, monkeypatch):
    monkeypatch.setattr(reading, "MOST_VALUES", 2)
    monkeypatch.setattr(reading, "_ALWAYS_HELD", 2)
    with Mediator(config()) as mediator:
        index = build_index(mediator)
        plate = attribute(index, "licence plate")
        assert index.searchable == (plate,)
        assert attribute(index, "model name") not in index.stored
        linked = asyncio.run(with_lookups(Linker(index).link("which car has ab 123?"), index, mediator))
    assert [(x.text, x.start, x.end) for x in linked.values if x.attribute == plate] == [("AB 123", 3, 5)]


def test_members_go_by_their_own_names(tmp_path):
    script = """CREATE TABLE nurse (id INTEGER PRIMARY KEY, title TEXT, first TEXT, last TEXT);
    INSERT INTO nurse VALUES (1, 'Sister', 'Amina', 'Juma');
    CREATE TABLE parcel (id INTEGER PRIMARY KEY, carrier TEXT);
    INSERT INTO parcel VALUES (1, 'Post'), (2, 'Post'), (3, 'Post');"""
    maps = [
        triples_map("nurse", "n/{id}", "Nurse", title="title", firstName="first", lastName="last"),
        triples_map("parcel", "p/{id}", "Parcel", carrierName="carrier"),
    ]
    attributes = index_of(write_graph(tmp_path, script, maps)).schema.attributes
    assert sorted(x.labels[0] for x in attributes if x.naming) == ["first name", "last name"]
