"""Other ways to type a question: casually, the other way round, and to be answered yes or no."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from random import Random
from typing import Any

from mediator.text.english import STOP_WORDS
from nl_frontend import form as f
from nl_frontend.training.gold.graph import substituted

_OPENING = re.compile(
    r"^(please )?(what (is|are)|show( me)?|list|find|give( me)?|return|tell me|display)( all)?( of)?( the)? ",
    re.I,
)
_HOW_MANY = re.compile(
    r"^(how many|(what is|find|count|show|give|return|list) the (total )?number of) ", re.I
)
_CLAUSE = re.compile(r" (are|is|were|was|have|has|had|do not|did not) (?!there|we)")
_PAIRS = """highest lowest, largest smallest, most least, maximum minimum, ascending descending, more less,
    oldest youngest, older younger, above below, after before, earliest latest, longest shortest,
    higher lower, increasing decreasing, larger smaller, over under, max min, longer shorter,
    heaviest lightest"""
_OPPOSITES = {a: b for pair in _PAIRS.split(",") for a, b in (pair.split(), pair.split()[::-1])}
_POLAR = re.compile(rf"\b({'|'.join(_OPPOSITES)}|top)\b")
_REVERSED: dict[str, Any] = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "min": "max", "max": "min"}


def casual(question: str, random: Random) -> str:
    """Lower case, little punctuation, perhaps no opening and no articles, perhaps a typo."""
    text = re.sub(r"""(?<!\w)['"]|['"](?!\w)""", "", question) if random.random() < 0.8 else question
    text = text.lower().rstrip("?. ")
    if random.random() < 0.35:
        text = _OPENING.sub("", text)
    if random.random() < 0.25:
        text = re.sub(r"\b(the|an) ", "", text)
    if random.random() < 0.15:
        text = text.replace("'s", "s").replace(", ", " ").replace("average", "avg").replace("maximum", "max")
    long_words = list(re.finditer(r"[a-z]{5,}", text))
    if long_words and random.random() < 0.4:
        word = random.choice(long_words)
        at = random.randrange(word.start() + 1, word.end() - 1)
        slip = random.choice((text[at + 1], text[at + 1] + text[at], text[at] * 2 + text[at + 1]))
        text = text[:at] + slip + text[at + 2 :]
    return text


def synonyms(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The phrases that people put in the place of a word, from questions and their rewordings."""
    found: dict[str, set[str]] = defaultdict(set)
    for pair in pairs:
        before, after = (re.findall(r"\w+", text) for text in pair)
        for change, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
            new = " ".join(after[first:last])
            if (
                change == "replace"
                and end - start == 1
                and last - first < 3
                and (before[start] + new).islower()
            ):
                found[before[start]].add(new)
    return {
        word: sorted(others) for word, others in found.items() if word not in STOP_WORDS | _OPPOSITES.keys()
    }


def reworded(question: str, others: Mapping[str, Sequence[str]], random: Random) -> str:
    words = sorted(others.keys() & set(re.findall(r"\w+", question)))
    chosen = {word: random.choice(others[word]) for word in random.sample(words, min(len(words), 2))}
    return re.sub(r"\w+", lambda word: chosen.get(word[0], word[0]), question)


def proper(question: str, random: Random) -> str:
    asks = re.match(r"(wh|how|is |are |do|was|were|did)", question)
    return (
        question[0].upper()
        + question[1:].rstrip("?. ")
        + random.choice(["?", "?", ""] if asks else [".", ""])
    )


def whether(question: str, form: f.Form, random: Random) -> tuple[str, f.Form] | None:
    """Asks "are there any ...?" for "how many ...?"."""
    match form:
        case f.Select((f.Aggregate("count", f.Node() as node),), nodes, edges, where, ()) if where:
            rest, found = _HOW_MANY.subn("", question)
            rest = re.sub(r" (are there|do we have|in total)", "", rest)
            if not found or re.search(r" (does|did|do) (?!not)|[.?] \w", rest):
                return None
            if question.lower().startswith("how") and not re.search(r"\b(that|who|which|whose)\b", rest):
                rest = _CLAUSE.sub(r" that \1 ", rest, count=1)
            opening = random.choice(("Are there any", "Are there", "Do we have any", "Is there any"))
            return f"{opening} {rest.rstrip('.?')}?", f.Exists(f.Select((node,), nodes, edges, where))
    return None


def opposite(question: str, form: f.Form) -> tuple[str, f.Form] | None:
    """Asks for the lowest instead of the highest, where one word and one part of the form say which."""
    changes: dict[object, object] = {}
    for part in f.parts(form):
        if isinstance(part, f.Order):
            changes[part] = replace(part, descending=not part.descending)
        elif isinstance(part, f.Comparison) and part.operator in _REVERSED:
            changes[part] = replace(part, operator=_REVERSED[part.operator])
        elif isinstance(part, f.Aggregate) and part.function in _REVERSED:
            changes[part] = replace(part, function=_REVERSED[part.function])
    words = _POLAR.findall(question)
    if (
        len(words) == len(changes) == 1
        and words != ["top"]
        and (turned := substituted(form, changes)) != form
    ):
        return _POLAR.sub(_OPPOSITES[words[0]], question), turned
    return None
