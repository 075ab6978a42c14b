"""Questions and query graphs as trees of words. A sequence is a tree in which each word has one child."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from mediator.errors import ConfigError
from nl_frontend import form
from nl_frontend.links import Linked, Value
from nl_frontend.schema import Item

_MENTIONED = 0.6
_WORDS = {
    "avg": "average",
    "min": "minimum",
    "max": "maximum",
    "=": "equals",
    "!=": "not",
    "<": "less",
    "<=": "at most",
    ">": "more",
    ">=": "at least",
}


class Tree(NamedTuple):
    text: str
    children: Sequence["Tree"] = ()

    def texts(self) -> Iterator[str]:
        yield self.text
        for child in self.children:
            yield from child.texts()


def chain(texts: Sequence[str]) -> Tree:
    """The last text is the root, so an LSTM reads them from first to last."""
    tree = Tree(texts[0])
    for text in texts[1:]:
        tree = Tree(text, (tree,))
    return tree


def word_chain(linked: Linked) -> Tree:
    return chain(["question", *(token.text for token in linked.tokens)])


def dependency_tree(linked: Linked) -> Tree:
    def below(word: Any) -> Tree:
        return Tree(word.text, [below(child) for child in word.children if not child.is_punct])

    return Tree("question", [below(sentence.root) for sentence in parser()(linked.text).sents])


@cache
def parser() -> Any:
    try:
        import spacy

        return spacy.load("en_core_web_sm", enable=["tok2vec", "parser"])
    except (ImportError, OSError):
        raise ConfigError(
            "the ranker tree-lstm needs spaCy and its English model: "
            "run `pip install spacy`, then `python -m spacy download en_core_web_sm`"
        ) from None


def query_chain(query: form.Form, linked: Linked) -> Tree:
    return chain(list(query_tree(query, linked).texts()))


def query_tree(query: form.Form, linked: Linked) -> Tree:
    return _Describer({link.item for link in linked.links if link.score >= _MENTIONED}).tree(query)


class _Describer(NamedTuple):
    mentioned: set[Item]

    def tree(self, part: object) -> Tree:
        match part:
            case form.Select():
                return self._select(part)
            case form.Node(cls):
                return self._item(cls)
            case form.Edge(subject, relation, target):
                return self._item(relation, subject, target)
            case form.Field(node, attribute):
                return self._item(attribute, node)
            case Value():
                return Tree(part.text)
            case form.Aggregate(function, of, distinct):
                return self._over("distinct " * distinct + _WORDS.get(function, function), of)
            case form.Share(of, where):
                return self._over("percentage", of, *where)
            case form.Period(unit, of):
                return self._over(unit, of)
            case form.Comparison(left, sign, right) | form.Arithmetic(sign, left, right):
                return self._over(_WORDS.get(sign, sign), left, right)
            case form.Combination(operator, first, second):
                return Tree(operator, [self._over("first", first), self.tree(second)])
            case form.Between(value, low, high):
                return self._over("between", value, low, high)
            case form.Among(member, query, negated):
                return self._over("not among" if negated else "among", member, query)
            case form.Missing(field, negated):
                return self._over("present" if negated else "missing", field)
            case form.AnyOf(options):
                return Tree("or", [self._over("and", *option) for option in options])
            case form.Order(by, descending):
                return self._over("descending" if descending else "ascending", by)
            case form.Count(query):
                return self._over("count", query)
            case form.Exists(query, negated):
                return self._over("whether none" if negated else "whether", query)
        raise TypeError(f"{part!r} is no part of a query graph")

    def _select(self, select: form.Select) -> Tree:
        parts = *select.outputs, *select.edges, *select.where, *select.having, *select.order
        children = [self.tree(part) for part in parts]
        if select.groups:
            children.append(self._over("each", *select.groups))
        if select.within:
            children.append(self._over("first of each", select.within))
        if select.limit is not None:
            children.append(Tree(f"top {select.limit}"))
        return Tree("different" if select.distinct else "select", children)

    def _item(self, item: Item, *parts: object) -> Tree:
        """One vector a side hardly tells new columns apart, so those that no word is linked to are marked."""
        mark = [] if item in self.mentioned else [Tree("unmentioned")]
        return Tree(item.labels[0], [*mark, *map(self.tree, parts)])

    def _over(self, text: str, *parts: object) -> Tree:
        return Tree(text, [self.tree(part) for part in parts])
