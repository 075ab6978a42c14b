"""The project's one English stemmer and stop-word list."""

import functools
import threading

import Stemmer

from mediator.text.lexicon import everyday

# Function words only. The lists that libraries ship also drop "name", "amount", "first" and "system",
# which are the very words that schemas are made of.
STOP_WORDS = frozenset(
    """
    a about above after again against all also although am among an and another any are as at be because been
    before being below between both but by can could did do does doing down during each either else every
    for from further had has have having he her here hers herself him himself his how however i if in into
    is it its itself just may me might more most much must my myself neither no nor not of off on once only
    onto or other our ours ourselves out over own per s same shall she should since so some such than that
    the their theirs them themselves then there therefore these they this those though through thus to too
    under until up upon us very via was we were what when where whereas whether which while who whom whose
    why will with within without would yet you your yours yourself yourselves
    """.split()  # noqa: SIM905
)

_STEMMER = Stemmer.Stemmer("english", 0)
_ONE_THREAD = threading.Lock()  # the stemmer keeps its work in one buffer


@functools.lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The Snowball stem, in lower case: a key to compare words by, not a word to show."""
    with _ONE_THREAD:
        return str(_STEMMER.stemWord(word.lower()))


def singular(noun: str) -> str:
    """The singular of a regular plural in lower case; any other word as it is."""
    if not noun.endswith("s") or noun.endswith(("ss", "us", "is", "ics", "series", "species", "news")):
        return noun
    forms = [noun[:-1]]
    if noun.endswith("ies"):
        forms.append(noun[:-3] + "y")
    elif noun.endswith(("sses", "uses", "xes", "ches", "shes", "oes")):
        forms.append(noun[:-2])
    likeliest = max(forms, key=everyday)
    return likeliest if everyday(likeliest) > max(everyday(noun) - 1.5, 0) and len(likeliest) > 2 else noun
