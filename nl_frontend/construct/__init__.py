"""From a query graph to SPARQL, by rule. The question's text gets in only as escaped literals."""

from dataclasses import replace

from mediator.text.english import singular
from nl_frontend.construct.constants import UnfitError
from nl_frontend.construct.query import Writer
from nl_frontend.construct.spelling import Spelling, block
from nl_frontend.form import Combination, Count, Exists, Expression, Field, Form, Node, Query, Select, parts
from nl_frontend.index import Index
from nl_frontend.schema import Attribute, Class, Relation, Schema
from nl_frontend.words import word_lists

__all__ = ["UnfitError", "construct"]


def construct(form: Form, index: Index) -> str:
    """Raises `UnfitError` where a constant can't be compared as the form says."""
    spelling = Spelling(x.iri for x in parts(form) if isinstance(x, Class | Attribute | Relation))
    writer = Writer(index, spelling)
    match form:
        case Exists(query, negated):
            group = writer.group(query)
            lines = block("ASK", block("FILTER NOT EXISTS", group) if negated else group)
        case Count(query):
            lines = block(
                f"SELECT (COUNT(*) AS {spelling.variable('count')}) WHERE", writer.query(query).lines
            )
        case _:
            lines = writer.query(_with_names(form, index.schema)).lines
    return "\n".join([*spelling.prologue(), *lines]) + "\n"


def _with_names(query: Query, schema: Schema) -> Query:
    """An IRI tells people little, so a member comes with its name."""
    if isinstance(query, Combination):
        left, right = _with_names(query.left, schema), _with_names(query.right, schema)
        assert isinstance(left, Select)
        other = right.left if isinstance(right, Combination) else right
        return replace(query, left=left, right=right) if len(left.outputs) == len(other.outputs) else query
    shown = [x for output in query.outputs for x in _shown(output, query, schema)]
    added = [x for x in shown if isinstance(x, Field) and x not in query.outputs and x not in query.groups]
    return replace(query, outputs=tuple(shown), groups=(*query.groups, *added) if query.groups else ())


def _shown(output: Expression, select: Select, schema: Schema) -> list[Expression]:
    if not isinstance(output, Node):
        return [output]
    may_repeat = select.limit is None and not select.groups
    fields = [Field(output, x) for x in schema.attributes_of[output.cls] if may_repeat or not x.many]
    names = [field for field in fields if field.attribute.naming]
    names = names or [field for field in fields if _is_reference(field.attribute)][:1]
    if not names and len([field for field in fields if not field.attribute.prefix]) == 1:
        names = [field for field in fields if field.attribute == schema.measure_of(output.cls)]
    if output.cls.anonymous and fields:
        return [*(names or fields)]
    return [output, *(field for field in names if field not in select.outputs)]


def _is_reference(attribute: Attribute) -> bool:
    """An invoice's `invoice number`, which people quote as they would a name."""
    *start, last = attribute.labels[0].split()
    is_own = {singular(word) for word in start} <= set(map(singular, attribute.owner.labels[0].split()))
    return attribute.kind == "text" and is_own and last in (*word_lists()["identifier"], "reference")
