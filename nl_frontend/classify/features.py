"""What the classifier sees of a question. Letter case and the final mark are left out: people skip them."""

import re
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import OSA

_WORD = re.compile(r"[^\W\d_]+|\d+|[,.?;:](?=\s+\w)")
_OPENING = 3
_CUES = ("how", "many", "number", "count", "each")
_LOOKALIKES = frozenset(("who", "ho", "any", "man", "may", "county", "counts", "numbers"))
_QUANTITY = re.compile(r"\b(?:how many|how much|number of|count)\b")
_PHRASES = {
    "auxiliary": re.compile(r"(?:^|, )(?:is|are|was|were|do|does|did|has|have)\b"),
    "question word": re.compile(r"\b(?:what|which|who|whom|whose|where|when)\b"),
    "groups": re.compile(r"\b(?:each|per|every)\b"),
}


def features(question: str) -> set[str]:
    words = [_plain(word) for word in _WORD.findall(re.sub(r"n['\u2019]t\b", " not", question.casefold()))]
    text, opening = " ".join(words), words[:_OPENING]
    found = {"always", *(f"word {word}" for word in words)}
    found.update(f"pair {first} {second}" for first, second in pairwise([*words, "$"]))
    found.update(f"opens {' '.join(opening[:length])}" for length in range(1, _OPENING + 1))
    # Runs of letters outlive a typing mistake, and show endings such as -est.
    found.update(f"opening letters {run}" for run in _runs(" ".join(words[:2]), 3))
    found.update(f"letters {run}" for word in words if len(word) > 5 for run in _runs(word, 4))
    phrases = [name for name, phrase in _PHRASES.items() if phrase.search(text)]
    found.add(f"phrases {' and '.join(phrases)}")
    if quantity := _QUANTITY.search(text):
        # The other words tell things to count from a number that is stored.
        before = text[: quantity.start()].split()
        found.update(f"quantity with {each}" for each in (*words, *phrases, "anything"))
        found.update(f"quantity {quantity[0]} after {' '.join(part)}" for part in (before[:1], before[-1:]))
    return found


@lru_cache(maxsize=4096)
def _plain(word: str) -> str:
    """Numbers are all alike, as are marks. A slip in one of the few words that decide is undone."""
    if not word.isalpha():
        return "0" if word.isdigit() else ","
    if word not in _LOOKALIKES:
        for cue in _CUES:
            if set(word) <= set(cue) and OSA.distance(word, cue) == 1:
                return cue
    return word


def _runs(text: str, length: int) -> list[str]:
    marked = f"<{text}>"
    return [marked[start : start + length] for start in range(len(marked) - length + 1)]
