"""The reference evaluator: what each SPARQL operator, function, cast and aggregate computes.

None stands for unbound and for error alike. The only exception raised is `LimitError`, for a regular
expression that is too large or too slow and for a text that grows past `limits.MAX_TEXT`.
"""

from mediator.sparql.functions.aggregates import aggregate
from mediator.sparql.functions.dispatch import apply, is_known
from mediator.sparql.functions.order import sort_key
from mediator.sparql.functions.regexes import python_regex
from mediator.sparql.functions.values import to_python

__all__ = ["aggregate", "apply", "is_known", "python_regex", "sort_key", "to_python"]
