"""Query graphs that are well typed, and yet can't be what anyone meant."""

from collections.abc import Sequence

from nl_frontend.construct import UnfitError, shapes
from nl_frontend.decline.operations import asks_for
from nl_frontend.form import (
    Aggregate,
    Among,
    Between,
    Comparison,
    Expression,
    Field,
    Form,
    Missing,
    Node,
    Select,
    Share,
    parts,
)
from nl_frontend.link import covered
from nl_frontend.links import Link, Linked, Value
from nl_frontend.schema import Attribute
from nl_frontend.words import word_lists

_BY_CLASS_NAME = 0.2
"""What `repair` alone scores for `repair close date`."""


def check(form: Form, linked: Linked) -> None:
    for part in parts(form):
        match part:
            case Aggregate("sum" | "avg", Field(attribute=attribute)) if attribute.kind in ("date", "time"):
                raise UnfitError(f"{attribute.labels[0]} is no quantity")
            case Comparison(Field(attribute=attribute), _, Value() as value) | Between(
                Field(attribute=attribute), Value() as value
            ) if attribute.kind == "date" and value.kind == "number" and not _is_year(value, linked):
                raise UnfitError(f"{value.text} is no year")
            case Comparison(Field(attribute=flag), _, Value(end=0) as value) if _is_guess(
                flag, value, linked
            ):
                raise UnfitError(f"no word names {flag.labels[0]}")
            case Share() if not asks_for("share", linked.tokens):
                raise UnfitError("no percentage is asked for")
            case Missing(Field(attribute=attribute), negated=False) if _is_affirmed(attribute, linked):
                raise UnfitError(f"nothing says that {attribute.labels[0]} is missing")
            case Among(Node() as node, Select(where=(), having=()) as inner, negated=True) if _lacks_a_value(
                node, inner, linked
            ):
                raise UnfitError("what is lacking is an attribute")
            case Select() if _denies_its_own_join(part):
                raise UnfitError("nothing both has and lacks a relation")
            case Select(outputs, nodes) if any(node.via for node in nodes):
                if {field for _, field, _ in shapes.equalities(part)}.issuperset(outputs):
                    raise UnfitError("it only repeats what is given")
                if _splits_a_name(outputs):
                    raise UnfitError("the parts of a name are apart")


def _denies_its_own_join(select: Select) -> bool:
    return any(
        isinstance(each, Among)
        and each.negated
        and isinstance(inner := each.query, Select)
        and not inner.where
        and shapes.rejoins(inner, each.left, select)
        for each in select.where
    )


def _lacks_a_value(node: Node, inner: Select, linked: Linked) -> bool:
    """`With no phone` is about the member's own attribute, unless some word names the related class."""
    related = {*(x.cls for x in inner.nodes if x != node), *(edge.relation for edge in inner.edges)}
    own_name = covered([link for link in linked.links if link.item == node.cls])
    links = [link for link in linked.links if link.score > _BY_CLASS_NAME and link.start not in own_name]
    if any(link.item in related or getattr(link.item, "owner", None) in related for link in links):
        return False
    denials = (place for place, token in enumerate(linked.tokens) if token.role == "not")
    words = [place for place, token in enumerate(linked.tokens) if token.kind == "word"]
    denied = {next((place for place in words if place > denial), None) for denial in denials}
    own = (x for x in links if isinstance(x.item, Attribute) and x.item.owner == node.cls and x.item.optional)
    return any(link.start in denied and link.match != "synonym" for link in own)


def _splits_a_name(outputs: Sequence[Expression]) -> bool:
    match [x for x in outputs if isinstance(x, Field) and x.attribute.naming]:
        case [Field(one, first), Field(other, last)]:
            return one.cls == other.cls and one != other and first != last
    return False


def _is_guess(flag: Attribute, value: Value, linked: Linked) -> bool:
    """`Never sold` is not `not discontinued`."""
    answers = {word for answer in ("yes", "no") for word in word_lists()[answer] if word.isalpha()} - {"f"}
    return value.text.lower() in answers and not _links(flag, linked)


def _is_year(value: Value, linked: Linked) -> bool:
    """Not `over 2000`, which is an amount."""
    before = {token.text.lower() for token in linked.tokens[max(value.start - 1, 0) : value.start]}
    return (
        len(value.text) == 4 and "1500" <= value.text <= "2200" and before.isdisjoint(word_lists()["amounts"])
    )


def _is_affirmed(attribute: Attribute, linked: Linked) -> bool:
    """`Open repairs` do not lack an opening date, though they may lack a closing one."""
    denied = any(x.role == "not" or x.text.lower() in word_lists()["lacking"] for x in linked.tokens)
    return not denied and any(link.match != "synonym" for link in _links(attribute, linked))


def _links(attribute: Attribute, linked: Linked) -> list[Link]:
    return [link for link in linked.links if link.item == attribute and link.score > _BY_CLASS_NAME]
