import pytest

from mediator.modeling.corpus.phrases import key_of, noun_phrases


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We propose a novel graph database for social networks.", ["graph database", "social networks"]),
        ("The index speeds the search.", ["index", "search"]),
        ("They test distributed systems, e.g. C++ compilers", ["distributed systems", "C++ compilers"]),
        ("Patients visited doctors by using fast trains", ["Patients", "doctors", "fast trains"]),
        ("Parkinson's disease doesn't harm the patient's", ["Parkinson's disease", "patient"]),
        ("A bound of $O(n^2)$ at https://example.org/page in 2020", ["bound"]),
        ("Blood pressure\nheart rate", ["Blood pressure", "heart rate"]),
        ("It is so for all of those who are in here with us, as is blood\npressure", ["blood pressure"]),
        ("This method and that approach", []),
    ],
)
def test_noun_phrases(text, expected):
    assert [" ".join(phrase.words) for phrase in noun_phrases(text)] == expected


def test_spellings_of_a_term_share_a_key_and_other_words_do_not():
    assert key_of("Peer-to-peer Networks") == key_of("peer to peer network")
    assert len({key_of(word) for word in ("computer", "computation", "physics", "physic")}) == 4
