import pytest

from mediator.errors import ConfigError
from mediator.modeling.corpus.phrases import key_of, noun_phrases
from mediator.modeling.corpus.vectors import text_vectors
from mediator.modeling.extract.hierarchy import hierarchy
from mediator.modeling.extract.patterns import stated_relations
from mediator.modeling.extract.similarity import likely_broader, related
from mediator.modeling.extract.terms import key_terms, label_of
from mediator.modeling.extract.vocabulary import BROADER, MEMBER_OF, PART_OF
from mediator.modeling.extract.wordnet import USUAL_FOLDER, WordNet
from mediator.text.encoder import encode

SIGNS = {BROADER: "is", PART_OF: "in", MEMBER_OF: "of"}


def linked(labels, context="", wordnet=None, new=None):
    terms = {key_of(label): label for label in labels.split(", ")}
    links = hierarchy(terms, new or terms, lambda term: f"{term} {context}", wordnet)
    return {f"{link.term} {SIGNS[link.relation]} {link.other}" for link in links}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Drugs (e.g., aspirin, heparin or insulin) are dear",
            ["aspirin is drug", "heparin is drug", "insulin is drug"],
        ),
        ("With drugs such as aspirin, doctors save lives", ["aspirin is drug"]),
        ("Asthma, gout and other diseases", ["gout is disease", "asthma is disease"]),
        ("A support vector machine (SVM) is a kind of classifier", ["support vector machine is classifier"]),
        ("We present Lucene, a search library", ["lucene is search library"]),
        ("The heart consists of four chambers and the valves", ["chamber in heart", "valve in heart"]),
        ("Kenya is a member of the African Union", ["kenya of african union"]),
        ("The cost of aspirin is a worry. In Paris, a man is no king. Tea is a source of caffeine", []),
    ],
)
def test_patterns(text, expected):
    stated = stated_relations(text, list(noun_phrases(text)))
    assert [f"{each.term.key} {SIGNS[each.relation]} {each.other.key}" for each in stated] == expected


def test_a_terms_own_words_tell_its_nearest_broader_term():
    labels = "network, neural network, deep neural network, non-neural network, chemistry, biochemistry"
    assert linked(labels + ", sport, transport, Einstein, Albert Einstein") == {
        "neural network is network",
        "deep neural network is neural network",
        "non neural network is network",
        "biochemistry is chemistry",
    }
    assert linked(labels, new={"chemistry"}) == {"biochemistry is chemistry"}


def test_wordnet_in_a_named_folder(tmp_path):
    entries = [
        ("wolf", "@ {1} n 0000 #m {2} n 0000"),
        ("predator", ""),
        ("wolf_pack", ""),
        ("wolf_fang", "#p {0} n 0000"),
    ]
    offsets = [f"{100 * place:08}" for place in range(len(entries))]
    data = index = ""
    for offset, (name, pointers) in zip(offsets, entries, strict=True):
        count = len(pointers.split()) // 4
        data += f"{offset} 05 n 01 {name} 0 00{count} {pointers.format(*offsets)} | wild".ljust(99) + "\n"
        index += f"{name} n 1 0 1 0 {offset}\n"
    with pytest.raises(ConfigError, match="not WordNet's folder"):
        WordNet(tmp_path)
    (tmp_path / "data.noun").write_text(data, newline="\r\n")
    (tmp_path / "index.noun").write_text(index)
    assert linked("wolf, predator, wolf pack, wolf fang", wordnet=WordNet(tmp_path)) == {
        "wolf is predator",
        "wolf of wolf pack",
        "wolf fang in wolf",
    }


@pytest.mark.skipif(not USUAL_FOLDER.is_dir(), reason="Debian's wordnet-base is not installed")
def test_the_context_chooses_the_sense_in_the_real_wordnet():
    wordnet, labels = WordNet(USUAL_FOLDER), "Java, programming language"
    assert linked(labels, "has volcanoes and rice fields", wordnet) == set()
    assert linked(labels, "has classes and a compiler", wordnet) == {"java is programming language"}


def test_similar_terms():
    terms = ["sport", "tennis", "mathematics", "algebra", "smartphone", "smart phone"]
    vectors = dict(zip(terms, encode(terms), strict=True))
    narrower = {term: [] for term in terms}
    guesses = likely_broader(["tennis", "algebra", "sport"], terms, vectors, narrower)
    assert [guess[:2] for guess in guesses] == [("tennis", "sport"), ("algebra", "mathematics")]
    assert [link[:2] for link in related(["smartphone"], terms, vectors)] == [("smartphone", "smart phone")]


def test_key_terms_merge_their_variants():
    text = (
        "Query optimisation in graph databases. On Monday we tuned a graph database for query optimisation."
    )
    [terms] = key_terms([list(noun_phrases(text))], text_vectors([text]), 2)
    assert {term.phrase.key for term in terms} == {"query optimisation", "graph database"}


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Neural Networks\nare good", "neural network"),
        ("So are the United States", "United States"),
        ("IoT devices", "IoT device"),
        ("So are LLMs", "LLM"),
        ("So are Bayesian ontologies", "Bayesian ontology"),
        ("So are Random Forests and random forests", "random forest"),
    ],
)
def test_labels(text, label):
    assert label_of(list(noun_phrases(text)), text.find("\n")) == label
