"""Query graphs that are well typed, and yet can't be what anyone meant."""

from nl_frontend.construct import UnfitError, shapes
from nl_frontend.decline.operations import asks_for
from nl_frontend.form import Aggregate, Between, Comparison, Field, Form, Missing, Select, Share, parts
from nl_frontend.links import Linked, Value
from nl_frontend.schema import Attribute
from nl_frontend.words import word_lists


def check(form: Form, linked: Linked) -> None:
    for part in parts(form):
        match part:
            case Aggregate("sum" | "avg", Field(attribute=attribute)) if attribute.kind in ("date", "time"):
                raise UnfitError(f"{attribute.labels[0]} is no quantity")
            case Comparison(Field(attribute=attribute), _, Value() as value) | Between(
                Field(attribute=attribute), Value() as value
            ) if attribute.kind == "date" and value.kind == "number" and not _is_year(value, linked):
                raise UnfitError(f"{value.text} is no year")
            case Share() if not asks_for("share", linked.tokens):
                raise UnfitError("no percentage is asked for")
            case Missing(Field(attribute=attribute), negated=False) if _is_affirmed(attribute, linked):
                raise UnfitError(f"nothing says that {attribute.labels[0]} is missing")
            case Select(outputs, nodes) if any(node.via for node in nodes):
                if {field for _, field, _ in shapes.equalities(part)}.issuperset(outputs):
                    raise UnfitError("it only repeats what is given")


def _is_year(value: Value, linked: Linked) -> bool:
    """Not `over 2000`, which is an amount."""
    before = {token.text.lower() for token in linked.tokens[max(value.start - 1, 0) : value.start]}
    return (
        len(value.text) == 4 and "1500" <= value.text <= "2200" and before.isdisjoint(word_lists()["amounts"])
    )


def _is_affirmed(attribute: Attribute, linked: Linked) -> bool:
    """`Open repairs` do not lack an opening date, though they may lack a closing one."""
    denied = any(x.role == "not" or x.text.lower() in word_lists()["lacking"] for x in linked.tokens)
    return not denied and any(link.item == attribute and link.match != "synonym" for link in linked.links)
