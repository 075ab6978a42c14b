"""The values that a question mentions: in an example by its query, and in a new question by the index."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from heapq import nsmallest
from math import log

from mediator.sparql.algebra import Call, Query, Select, Triple, Values, Variable
from mediator.terms.term import Term, literal
from mediator.terms.vocabulary import DATE, DECIMAL, INTEGER
from nl_frontend.index.kinds import kind_of
from nl_frontend.languages import Period, Plain, Token
from nl_frontend.link import SURE, Linker
from nl_frontend.links import Linked
from nl_frontend.teaching.algebra import last_step, predicates, within
from nl_frontend.teaching.sorts import Sorts
from nl_frontend.teaching.wording import DAY, NUMBER, Mention

_LONGEST = 12
_LIKELY = 0.7
_MOST_READINGS = 12


def constants(query: Query) -> dict[Term, str]:
    """Those that a question may give, each with the property that it is compared with."""
    properties = predicates(query)
    found: dict[Term, str] = {}
    for node in within(query, object):
        match node:
            case Triple(_, _, Term() as term):
                found.setdefault(term, last_step(node))
            case Values((variable,), ((Term() as term,),)):
                found.setdefault(term, properties.get(variable, ""))
            case Call(function, arguments) if function not in ("REGEX", "REPLACE"):
                name = next((properties[x] for x in within(node, Variable) if x in properties), "")
                found |= {term: name for term in arguments if isinstance(term, Term) and term not in found}
            case Select(limit=int() as limit) if limit > 1 and node is query.select:
                found.setdefault(literal(str(limit), INTEGER), "")
    return found


def _spelt(text: str) -> str:
    return "".join(character for character in text.casefold() if character.isalnum() or character in "+#")


def _spans(tokens: Sequence[Token]) -> Iterator[tuple[int, int, str]]:
    worded = [at for at, token in enumerate(tokens) if token.kind != "mark"]
    for start in worded:
        for last in (at for at in worded if start <= at < start + _LONGEST):
            yield start, last + 1, _spelt("".join(token.text for token in tokens[start : last + 1]))


def _figures(tokens: Sequence[Token]) -> Iterator[Mention]:
    for at, token in enumerate(tokens):
        if isinstance(value := token.value, Decimal):
            term = literal(str(int(value)), INTEGER) if value % 1 == 0 else literal(f"{value:f}", DECIMAL)
            yield Mention(at, at + 1, NUMBER, (term,))
        elif isinstance(value, Period) and value.first == value.last:
            yield Mention(at, at + 1, DAY, (literal(value.first.isoformat(), DATE),))


def _is_same(figure: Term, term: Term) -> bool:
    if kind_of(term.kind) == "number":
        with suppress(InvalidOperation):
            return Decimal(figure.text) == Decimal(term.text)
    return figure.text == term.text


class Mentions:
    def __init__(self, sorts: Sorts, linker: Linker) -> None:
        self._sorts, self._linker = sorts, linker
        self._taught: dict[str, Counter[tuple[str, Term]]] = defaultdict(Counter)
        """By spelling: the sorts and terms that examples had, whether the data holds them or not."""
        self._used: dict[str, None] = {}

    def in_example(self, plain: Plain, query: Query) -> dict[Term, Mention]:
        found: dict[Term, Mention] = {}
        spans, wanted = list(_spans(plain.tokens)), constants(query)
        linked = None
        for term, name in sorted(wanted.items(), key=lambda pair: -len(pair[0].text)):
            sort = self._sorts.of(name)
            options = [x for x in _figures(plain.tokens) if _is_same(x.terms[0], term)]
            if sort and not options:
                options = [Mention(x, y, sort, (term,)) for x, y, text in spans if text == _spelt(term.text)]
            if sort and not options:
                linked = linked or self._linker.link(plain)
                options = [
                    Mention(x.start, x.end, sort, (term,))
                    for x in linked.values
                    if term in x.terms and x.score >= SURE
                ]
            free = [x for x in options if not any(_overlap(x, other) for other in found.values())]
            # A value that is said twice may play two parts, which the query does not tell apart.
            if free and all(_overlap(free[0], other) for other in free):
                found[term] = mention = free[0]
                if mention.sort == sort:
                    spelling = _spelt("".join(x.text for x in plain.tokens[mention.start : mention.end]))
                    self._taught[spelling][sort, term] += 1
                    self._used[sort] = None
        return found

    def readings(self, linked: Linked, known: Sequence[bool]) -> list[tuple[float, tuple[Mention, ...]]]:
        """The ways to take tokens as values, cheapest first. Only `known` tokens may stay words."""
        options = {mention[:3]: (cost, mention) for cost, mention in self._options(linked)}.values()
        valued = {at for _, mention in options for at in range(mention.start, mention.end)}
        ways: list[list[tuple[float, tuple[Mention, ...]]]] = [[(0.0, ())], *([] for _ in known)]
        for at, may_stay in enumerate(known):
            best = nsmallest(_MOST_READINGS, ways[at])
            if may_stay:
                ways[at + 1] += [(cost + (at in valued), found) for cost, found in best]
            for own, mention in options:
                if mention.start == at:
                    ways[mention.end] += [(cost + own, (*found, mention)) for cost, found in best]
        return nsmallest(_MOST_READINGS, ways[-1])

    def _options(self, linked: Linked) -> Iterator[tuple[float, Mention]]:
        """Of those with the same tokens and sort, the last is the best."""
        for at, token in enumerate(linked.tokens):
            if token.kind == "quoted":
                yield from ((2.0, Mention(at, at + 1, sort, (literal(token.text),))) for sort in self._used)
        for value in sorted(linked.values, key=lambda value: value.score):
            sort = self._sorts.of(value.attribute.iri) if value.attribute else ""
            if sort and value.terms and value.score >= _LIKELY and value.match != "part":
                yield 0.6 + 3 * (1 - value.score), Mention(value.start, value.end, sort, value.terms)
        for start, end, text in _spans(linked.tokens):
            uses = self._taught.get(text, Counter())
            for (sort, term), times in reversed(uses.most_common()):
                yield 0.3 * log((uses.total() + 1) / times), Mention(start, end, sort, (term,))
        yield from ((0.0, mention) for mention in _figures(linked.tokens))


def _overlap(one: Mention, other: Mention) -> bool:
    return one.start < other.end and other.start < one.end
