import pytest

from mediator.errors import LimitError, MediatorError, QueryError
from mediator.modeling import recommend
from mediator.modeling.recommend import Recommender, Topic, Word
from mediator.modeling.recommend.catalogue import read_catalogue
from mediator.modeling.recommend.lov_es import rank_by_descriptions
from mediator.modeling.recommend.topics import find_topics
from tests.support.data import public

HOTEL = """
    Each guest of the hotel has a double room with a bed.
    The restaurant of the hotel serves wine. A submarine is nearby.
"""


def prefixes(suggestions):
    return [each.prefix for each in suggestions]


def test_the_best_vocabulary_comes_with_its_reasons_and_terms(catalogue):
    found = Recommender(catalogue).for_text(HOTEL)
    best = found.vocabularies[0]
    assert prefixes(found.vocabularies)[:2] == ["stay", "menu"]
    assert (best.uri, best.words[0].word) == ("http://example.org/stay", "hotel")
    assert best.score == pytest.approx(sum(word.weight for word in best.words), abs=1e-3)
    assert {use.word: use.iri.partition("#")[2] for use in best.terms} == {
        "hotel": "Hotel",
        "guest": "Guest",
        "bed": "Bed",
        "double room": "Room",
    }


def test_a_few_vocabularies_cover_the_text_and_the_rest_is_named(catalogue):
    found = Recommender(catalogue).for_text(HOTEL + "Every person has an address.")
    assert prefixes(found.cover) == ["stay", "menu", "folk"]
    assert "submarine" in found.uncovered
    assert "wine" not in found.uncovered


def test_a_synonym_finds_a_vocabulary(catalogue):
    assert prefixes(Recommender(catalogue).for_text("motels", limit=1).vocabularies) == ["stay"]


def test_reuse_decides_between_equals(catalogue):
    assert prefixes(Recommender(catalogue).for_text("person", limit=2).vocabularies) == ["folk", "kin"]


def test_an_added_ontology_takes_part_and_is_indexed_again_when_it_changes(catalogue, tmp_path):
    own = tmp_path / "navy.ttl"
    for name in ("Submarine", "Frigate"):
        own.write_text(f"<http://navy.example/{name}> a <http://www.w3.org/2002/07/owl#Class> .")
        best = Recommender(catalogue, add=[own]).for_text(name.lower()).vocabularies[0]
        assert (best.prefix, best.terms[0].iri) == ("navy", f"http://navy.example/{name}")


def test_a_configuration_is_read_without_its_databases(catalogue, tmp_path):
    (tmp_path / "m.obda").write_text(
        "[PrefixDeclaration]\n: http://example.org/\n\n[MappingDeclaration] @collection [[\n"
        "mappingId m\ntarget :r/{id} a :Restaurant ; :hasWine {wine} .\nsource SELECT * FROM r\n]]\n"
    )
    (tmp_path / "rocks.nt").write_text("<urn:a> <http://example.org/mineral> <urn:b> .\n")
    (tmp_path / "c.toml").write_text(
        '[sources.a]\nurl = "postgresql://unused.invalid/a"\nmappings = ["m.obda"]\n'
        '[sources.b]\nurl = "rocks.nt"'
    )
    found = Recommender(catalogue).for_files([tmp_path / "c.toml"])
    assert {use.word for each in found.cover for use in each.terms} == {"restaurant", "wine", "mineral"}


def test_topics_part_lines_about_different_things():
    lines = ["cats chase mice", "mice fear cats", "banks lend money", "money fills banks"] * 5
    topics = find_topics(lines, 2)
    assert {frozenset(word.word for word in topic.words[:2]) for topic in topics} == {
        frozenset({"cat", "mice"}),
        frozenset({"bank", "money"}),
    }
    assert [topic.share for topic in topics] == pytest.approx([0.5, 0.5], abs=0.01)
    assert topics[0].words[0].weight == pytest.approx(1 / 3, abs=0.01)


def test_lov_es_scores_the_share_of_each_topics_matched_weight(catalogue):
    topics = [
        Topic(0.5, [Word("hotel", 0.3), Word("food", 0.1), Word('un"matched', 0.6)]),
        Topic(0.5, [Word("room", 0.2), Word("pm", 0.2)]),  # a substring of "development", as published
    ]
    ranked = rank_by_descriptions(topics, read_catalogue(catalogue))
    assert [(each.prefix, each.score) for each in ranked] == [("stay", 1.25), ("rock", 0.5), ("menu", 0.25)]
    assert ranked[0].words == [Word("hotel", 0.75), Word("room", 0.5)]


def test_lov_es_needs_no_model(catalogue, cache):
    assert prefixes(Recommender(catalogue).for_text(HOTEL, method="lov-es").vocabularies)[0] == "stay"
    assert [path.suffix for path in cache.iterdir()] == [".json"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("of the 12", {}, "no words"),
        ("hotel", {"topics": 11}, "from 2 to 10"),
        ("hotel", {"method": "loves"}, "did you mean 'lov-es'"),
        ("hotel", {"limit": 0}, "at least 1"),
    ],
)
def test_bad_requests(catalogue, text, options, message):
    with pytest.raises(QueryError, match=message):
        Recommender(catalogue).for_text(text, **options)


def test_a_long_text_is_read_to_its_end(catalogue):
    found = Recommender(catalogue).for_text("A hotel is near. " * 40_000 + "A mineral is near. " * 10_000)
    assert prefixes(found.cover) == ["stay", "rock"]


def test_too_long_a_text_is_refused(catalogue, monkeypatch):
    monkeypatch.setattr(recommend, "MOST_CHARACTERS", 10)
    with pytest.raises(LimitError, match="more than 10 characters"):
        Recommender(catalogue).for_text(HOTEL)


def test_a_file_that_is_no_catalogue(tmp_path):
    (tmp_path / "data.nt").write_text("<urn:a> <urn:b> <urn:c> .\n")
    with pytest.raises(MediatorError, match=r"data\.nt is neither a catalogue"):
        Recommender(tmp_path / "data.nt").for_text("hotel")


def test_lovs_own_dump():
    vocabularies = {each.prefix: each for each in read_catalogue(public("vocabularies/lov/lov.n3.gz"))}
    assert len(vocabularies) == 644
    assert vocabularies["foaf"].reuse > 300 > vocabularies["gr"].reuse > vocabularies["acco"].reuse
    assert ("http://xmlns.com/foaf/0.1/Person", "person", True, 72) in vocabularies["foaf"].terms
