"""Tells which forms differ only in how they are written."""

from collections.abc import Hashable
from dataclasses import fields, is_dataclass

from nl_frontend.form import Node, Select
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Class, Relation


def meaning(form: object, lone: frozenset[Class] = frozenset()) -> Hashable:
    """Leaves out the order of outputs, conditions and edges, DISTINCT, and where a value was typed."""
    if isinstance(form, Value):
        return form.text.casefold()
    if isinstance(form, Node):
        return form.cls, None if form.cls in lone else form.via
    if isinstance(form, tuple):
        return frozenset(meaning(each, lone) for each in form)
    if isinstance(form, Class | Attribute | Relation) or not is_dataclass(form):
        return form
    names = [each.name for each in fields(form)]
    if isinstance(form, Select):
        classes = [node.cls for node in form.nodes]
        lone = frozenset(cls for cls in classes if classes.count(cls) == 1)
        names.remove("distinct")
    return type(form).__name__, *(meaning(getattr(form, name), lone) for name in names)
