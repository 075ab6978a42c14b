"""Samples the rules whose terms may not be what the mapping says that they are."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

import pyarrow as pa

from mediator.errors import DeadlineError, SourceError
from mediator.execute.assembly import invalid_iris, may_be_invalid_iri
from mediator.execute.check.finding import Finding
from mediator.execute.check.sampling import SAMPLE, Sampler
from mediator.mapping.model import Rule, TermMap
from mediator.plan.recipes import Recipe
from mediator.plan.unfold.mapped import instantiate
from mediator.sparql.functions.values import value_of
from mediator.terms import vocabulary as xsd
from mediator.terms.term import IRI, Term, iri

_ANYTHING = iri("urn:x-mediator:sample")
_CHECKED = {
    xsd.BOOLEAN,
    xsd.DECIMAL,
    xsd.DOUBLE,
    xsd.FLOAT,
    xsd.DATE,
    xsd.TIME,
    xsd.DATE_TIME,
    *xsd.INTEGER_RANGES,
}


def _is_doubtful(recipe: Recipe) -> bool:
    own = recipe.value.type.datatype
    widened = own == xsd.INTEGER and recipe.kind in (xsd.DECIMAL, xsd.DOUBLE, xsd.FLOAT)
    return may_be_invalid_iri(recipe) or (recipe.kind in _CHECKED and recipe.kind != own and not widened)


async def check_values(rules: Sequence[Rule], sampler: Sampler) -> AsyncIterator[Finding]:
    samples = (
        replace(rule, subject=_ANYTHING, predicate=_ANYTHING, object=term, graph=None, parent=None)
        for rule in rules
        for term in (rule.subject, rule.predicate, rule.graph, None if rule.parent else rule.object)
        if isinstance(term, TermMap)
    )
    for rule in dict.fromkeys(samples):
        if not _is_doubtful(recipe := instantiate(rule, sampler.graph.schema).object):
            continue
        try:
            rows = await sampler.texts([rule], f"SELECT (STR(?o) AS ?text) {{ ?s ?p ?o }} LIMIT {SAMPLE}")
        except (SourceError, DeadlineError) as error:
            yield Finding("error" if isinstance(error, SourceError) else "warning", f"{rule.origin}: {error}")
            continue
        texts = [text for (text,) in rows if text is not None]
        if recipe.kind == IRI:
            bad, what = invalid_iris(pa.array(texts, pa.string())).to_pylist(), "absolute IRI"
        else:
            bad, what = [x for x in texts if value_of(Term(recipe.kind, x)) is None], f"<{recipe.kind}>"
        if bad:
            message = (
                f"{len(bad)} of {len(texts)} sampled values are no valid {what}, such as {bad[0][:80]!r}"
            )
            yield Finding("error" if recipe.kind == IRI else "warning", f"{rule.origin}: {message}")
