"""Other ways to type a question: casually, and to be answered yes or no."""

import re
from random import Random

from nl_frontend import form as f

_OPENING = re.compile(
    r"^(please )?(what (is|are)|show( me)?|list|find|give( me)?|return|tell me|display)( all)?( of)?( the)? ",
    re.I,
)
_HOW_MANY = re.compile(
    r"^(how many|(what is|find|count|show|give|return|list) the (total )?number of) ", re.I
)
_CLAUSE = re.compile(r" (are|is|were|was|have|has|had|do not|did not) (?!there|we)")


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


def typed_properly(question: str, random: Random) -> str:
    asks = re.match(r"(wh|how|is |are |do|was|were|did)", question)
    return question[0].upper() + question[1:] + random.choice(["?", "?", ""] if asks else [".", ""])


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
