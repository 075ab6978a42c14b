"""For the forms of a dialect that are made from other forms."""

from mediator.native.sql.dialect import Form
from mediator.native.sql.scalars import Scope
from mediator.plan.scalars import Op


def apply(form: Form, op: Op, scope: Scope) -> str:
    return form.format(*map(scope.write, op.args)) if isinstance(form, str) else form(op, scope)
