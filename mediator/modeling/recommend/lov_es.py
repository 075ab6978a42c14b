"""The method of LOV-ES (Graux and Ollagnier): topics' words, looked for in descriptions."""

from collections import defaultdict
from collections.abc import Sequence

import pyoxigraph as ox

from mediator.modeling.recommend.model import Suggestion, Topic, Vocabulary, suggestion

_DESCRIPTION = ox.NamedNode("http://purl.org/dc/terms/description")
_QUERY = """
    SELECT DISTINCT ?word ?vocabulary {{
        VALUES ?word {{ {words} }}
        ?vocabulary {description} ?description .
        FILTER(CONTAINS(LCASE(?description), ?word))
    }}
"""


def rank_by_descriptions(topics: Sequence[Topic], vocabularies: Sequence[Vocabulary]) -> list[Suggestion]:
    nodes = {ox.BlankNode(): place for place in range(len(vocabularies))}
    store = ox.Store()
    store.extend(
        ox.Quad(node, _DESCRIPTION, ox.Literal(vocabularies[place].description))
        for node, place in nodes.items()
    )
    parts: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for topic in topics:
        weights = {word.word: word.weight for word in topic.words}
        values = " ".join(str(ox.Literal(word)) for word in weights)
        solutions = store.query(_QUERY.format(words=values, description=_DESCRIPTION))
        assert isinstance(solutions, ox.QuerySolutions)
        matches = sorted((word.value, nodes[node]) for word, node in solutions)
        matched = sum(weights[word] for word in dict(matches))
        for word, place in matches:
            parts[place][word] += weights[word] / matched
    found = (suggestion(vocabularies[place], words, []) for place, words in parts.items())
    return sorted(found, key=lambda each: (-each.score, each.uri))
