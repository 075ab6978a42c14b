"""Just enough English morphology to say a predicate as a clause, a modifier or a question."""

import re
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

_IRREGULAR = {"good": ("better", "best"), "bad": ("worse", "worst")}
_PAST = {
    "come": "came", "make": "made", "take": "took", "write": "wrote", "teach": "taught", "win": "won",
    "lose": "lost", "give": "gave", "begin": "began", "send": "sent", "leave": "left", "do": "did",
    "have": "had", "go": "went", "get": "got", "hold": "held", "run": "ran", "know": "knew", "find": "found",
    "cost": "cost", "keep": "kept", "bring": "brought", "draw": "drew", "drive": "drove", "fly": "flew",
    "see": "saw", "spend": "spent", "pay": "paid", "sell": "sold", "buy": "bought", "build": "built",
}  # fmt: skip


def plural(noun: str) -> str:
    """Also a verb's third person."""
    if noun in ("man", "woman"):
        return noun[:-2] + "en"
    if noun.endswith("s") and not noun.endswith(("ss", "us", "as")):
        return noun
    if re.search("(s|x|z|ch|sh|[dg]o)$", noun):
        return noun + "es"
    return re.sub("(?<=[^aeiou])y$", "ie", noun) + "s"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def indefinite(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeio" else f"a {noun}"


def _stem(word: str) -> str:
    doubled = re.sub(r"^([^aeiou]*[aeiou])([bgmnprt])$", r"\1\2\2", word)
    return doubled.removesuffix("e") if not word.endswith("ee") else word


def graded(adjective: str) -> tuple[str, str]:
    """The comparative and the superlative."""
    if len(adjective) > 6:
        return f"more {adjective}", f"most {adjective}"
    stem = re.sub("y$", "i", _stem(adjective))
    return _IRREGULAR.get(adjective, (f"{stem}er", f"{stem}est"))


class Predicate(NamedTuple):
    verb: str
    rest: str
    negated: bool = False
    subject: str = ""
    """If set, the noun is the verb's object: (the books) "that Ann wrote"."""

    @classmethod
    def of(cls, phrase: str, filler: str = "", negated: bool = False) -> "Predicate":
        verb, _, rest = phrase.format(filler).partition(" ")
        return cls(verb, rest, negated)

    def finite(self, random: Random, many: bool) -> str:
        """As in "which books ...?"."""
        if self.subject:
            return self._replace(subject="").inverted(random, self.subject, many=False)
        if self.verb == "be" or self.negated:
            nots = [" not", " not", "n't"] if self.negated else [""]
            return f"{self._auxiliary(random, many)}{random.choice(nots)} {self._bare()}"
        past = _PAST.get(self.verb, re.sub("(?<=[^aeiou])y$", "i", _stem(self.verb)) + "ed")
        third = "has" if self.verb == "have" else plural(self.verb)
        return f"{past if random.random() < 0.25 else self.verb if many else third} {self.rest}"

    def modifier(self, random: Random, many: bool, relative: str) -> str:
        """As in "list the books ..."."""
        if self.subject:
            clause = self._replace(subject="").finite(random, many=False)
            return f"{random.choice(['that', ''])} {self.subject} {clause}"
        if random.random() < (0.25 if self.verb in ("be", "have") else 0.7):
            return f"{relative} {self.finite(random, many)}"
        if self.verb == "have":
            return f"{'without' if self.negated else random.choice(['with'] * 5 + ['having'])} {self.rest}"
        return f"{'not' * self.negated} {'' if self.verb == 'be' else _stem(self.verb) + 'ing'} {self.rest}"

    def inverted(self, random: Random, subject: str, many: bool) -> str:
        """As in "...?", to be answered yes or no."""
        if self.subject:
            return f"{self.finite(random, many)} {subject}"
        return f"{self._auxiliary(random, many)} {subject} {'not' * self.negated} {self._bare()}"

    def _auxiliary(self, random: Random, many: bool) -> str:
        present, past = (
            (("is", "are"), ("was", "were")) if self.verb == "be" else (("does", "do"), ("did",) * 2)
        )
        return (past if random.random() < 0.25 else present)[many]

    def _bare(self) -> str:
        return self.rest if self.verb == "be" else f"{self.verb} {self.rest}"
