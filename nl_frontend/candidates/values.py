"""The constant of a condition: a walk points at a word, and the links say what it stands for."""

from nl_frontend.candidates.scene import NUMBERS, Option, Scene
from nl_frontend.candidates.steps import EXACT, HAS_VALUE, IN_QUERY, DeadEnd, Draft, Marks, Walking
from nl_frontend.form import Aggregate, Expression, Field
from nl_frontend.languages.tokens import extent
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Kind

INSIDE_TEXT = ("contains", "lacks", "starts", "ends")
MOST_WORDS = 6

_FITTING: dict[Kind, tuple[Kind, ...]] = {
    "text": ("text", "number", "date", "time"),
    "number": ("number",),
    "date": ("date", "number"),
    "time": ("time", "number"),
    "boolean": ("boolean",),
}


def attribute_of(expression: Expression) -> Attribute | None:
    """The attribute whose values an expression takes, if any."""
    match expression:
        case Field(attribute=attribute):
            return attribute
        case Aggregate(function="min" | "max", of=Field(attribute=attribute)):
            return attribute
    return None


def kind_of(expression: Expression) -> Kind:
    attribute = attribute_of(expression)
    return attribute.kind if attribute else "number"


def linked_value(scene: Scene, left: Expression, operator: str, token: int) -> Value | None:
    """What a token stands for, as the right side of a comparison."""
    attribute, kind = attribute_of(left), kind_of(left)
    here = [value for value in scene.values if value.start <= token < value.end]
    typed = [value for value in here if value.attribute is None and value.kind in _FITTING[kind]]
    if operator in INSIDE_TEXT:
        return next((value for value in typed if value.quoted or value.kind != "text"), None)
    stored = [value for value in here if attribute and value.attribute == attribute]
    found = (stored or typed) if kind in ("text", "boolean") else (typed or stored)
    return max(found, key=lambda value: value.score * (value.end - value.start), default=None)


def value_options(scene: Scene, left: Expression) -> list[Option]:
    attribute = attribute_of(left)
    return [
        *range(len(scene.linked.tokens)),
        *(code for code in scene.codes if code.attribute == attribute),
        *(NUMBERS if kind_of(left) == "number" else ()),
    ]


def point(draft: Draft, left: Expression, operator: str, *others: str) -> Walking[Option]:
    """Every word is on offer, fitting or not, so that a walk that needs a value and has none pays for it."""
    scene = draft.scene

    def remark(marks: Marks) -> None:
        for start in {value.start for value in scene.values}:
            marks[scene.numbers[start]] |= IN_QUERY
            if (value := linked_value(scene, left, operator, start)) and value.start == start:
                marks[scene.numbers[start]] |= HAS_VALUE | (EXACT if value.attribute else 0)

    return draft.choose("value", lambda: [*value_options(scene, left), *others], remark)


def constant(draft: Draft, left: Expression, operator: str, chosen: Option) -> Walking[Value]:
    if isinstance(chosen, Value):
        return chosen
    if not isinstance(chosen, int):
        return Value(0, 0, "number", str(chosen))
    value = linked_value(draft.scene, left, operator, chosen)
    if value is None:
        if kind_of(left) != "text":
            raise DeadEnd
        tokens = draft.scene.linked.tokens
        last = yield from draft.choose("last word", lambda: range(len(tokens))[chosen : chosen + MOST_WORDS])
        value = Value(chosen, last + 1, "text", typed_text(draft.scene, chosen, last + 1))
    draft.spent.update(range(value.start, value.end))
    return value


def typed_text(scene: Scene, start: int, end: int) -> str:
    return extent(scene.linked.tokens[start:end])[2].strip("'\"")


def row_counts(scene: Scene) -> dict[int, int]:
    """The tokens that could say how many rows are wanted."""
    typed = (value for value in scene.values if value.kind == "number" and not value.attribute)
    return {value.start: int(value.text) for value in typed if value.text.isdecimal() and int(value.text)}
