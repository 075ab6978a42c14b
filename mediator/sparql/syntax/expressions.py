"""Actions for terms and expressions."""

from collections.abc import Sequence

from mediator.sparql.algebra import Aggregate, Call, Constant, Exists, Expression, Variable
from mediator.sparql.limits import MAX_DEPTH, too_deep
from mediator.sparql.syntax.constants import check_name, read_iri, token_term
from mediator.sparql.syntax.context import Context
from mediator.sparql.syntax.patterns import Body, combine
from mediator.sparql.syntax.signatures import ARITIES, SYNONYMS
from mediator.terms.term import IRI, Term, literal, tagged
from mediator.terms.vocabulary import BOOLEAN

_UNARY = {"!": "!", "+": "PLUS", "-": "NEGATE"}


def variable(context: Context, token: str) -> Variable:
    check_name(token)
    return context.variable(token[1:])


def iri(context: Context, token: str) -> Term:
    return Term(IRI, read_iri(token, context.prefixes, context.base))


def constant(context: Context, token: str) -> Constant:
    term = token_term(token, context.prefixes, context.base)
    return context.slot(token) or term


def spaced_tagged(_: Context, token: str, tag: str) -> Term:
    return tagged(_string(token), tag[1:])


def spaced_typed(_: Context, token: str, datatype: Term) -> Term:
    return literal(_string(token), datatype.text)


def _string(token: str) -> str:
    return token_term(token, {}, None).text


def true(_: Context) -> Term:
    return literal("true", BOOLEAN)


def false(_: Context) -> Term:
    return literal("false", BOOLEAN)


def disjunction(_: Context, operands: list[Expression]) -> Expression:
    return combine("||", operands)


def conjunction(_: Context, operands: list[Expression]) -> Expression:
    return combine("&&", operands)


def binary(context: Context, left: Expression, operator: str, right: Expression) -> Call:
    length = context.chains[context.at] = context.chains.get(context.at, 0) + 1
    if length > MAX_DEPTH:
        raise too_deep()
    return Call(operator, (left, right))


def signed_factor(_: Context, token: str) -> tuple[str, Expression]:
    return token[0], token_term(token[1:], {}, None)


def signed_product(
    context: Context, signed: tuple[str, Expression], operator: str, right: Expression
) -> tuple[str, Expression]:
    return signed[0], binary(context, signed[1], operator, right)


def signed_sum(context: Context, left: Expression, signed: tuple[str, Expression]) -> Call:
    return binary(context, left, *signed)


def unary(_: Context, operator: str, operand: Expression) -> Call:
    return Call(_UNARY[operator], (operand,))


def is_in(_: Context, needle: Expression, members: list[Expression]) -> Call:
    return Call("IN", (needle, *members))


def is_not_in(context: Context, needle: Expression, members: list[Expression]) -> Call:
    return Call("!", (is_in(context, needle, members),))


def built_in(context: Context, name: str, arguments: Sequence[Expression]) -> Call:
    least, most = ARITIES[name]
    if most is not None and not least <= len(arguments) <= most:
        wanted = f"{least} or {most}" if least < most else str(least)
        noun = "argument" if wanted == "1" else "arguments"
        raise context.error(f"{name} takes {wanted} {noun}, not {len(arguments)}")
    return Call(SYNONYMS.get(name, name), tuple(arguments))


def function_call(_: Context, function: Term, arguments: list[Expression]) -> Call:
    return Call(function.text, tuple(arguments))


def custom_aggregate(context: Context, function: Term, _: list[Expression]) -> None:
    raise context.error(f"only an aggregate takes DISTINCT, and <{function.text}> is not one")


def bound(_: Context, tested: Variable) -> Call:
    return Call("BOUND", (tested,))


def exists(_: Context, body: Body) -> Exists:
    return Exists(body.filtered())


def not_exists(context: Context, body: Body) -> Call:
    return Call("!", (exists(context, body),))


def aggregate(
    context: Context, name: str, distinct: str | None, argument: Expression | None, separator: str | None
) -> Variable:
    context.refuse_aggregates("an aggregate can't be inside another; use a subquery")
    if argument is None and name != "COUNT":
        raise context.error(f"{name} needs an expression; only COUNT takes *")
    if separator is not None and name != "GROUP_CONCAT":
        raise context.error(f"{name} takes no SEPARATOR; only GROUP_CONCAT does")
    context.aggregations[-1].last_at = context.at
    text = " " if separator is None else _string(separator)
    return context.aggregate(Aggregate(name, argument, distinct is not None, text))
