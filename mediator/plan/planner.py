"""From a query's algebra to a plan."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from mediator.plan import scalars as s
from mediator.plan.branches import ONE, Bindings, Branch, collapse
from mediator.plan.catalogue import Field, Table
from mediator.plan.estimates import Estimator
from mediator.plan.nodes import Arm, Fragment, Group, Node, Scan, Slice, Union, is_empty
from mediator.plan.numeric_keys import trusting
from mediator.plan.outputs import Output, Plan, Use, compute_in_plan
from mediator.plan.parameters import Fixed, derive
from mediator.plan.premises import Premise, assuming
from mediator.plan.recipes import UNBOUND
from mediator.plan.rewrite.prune_columns import Duplicates, prune_columns
from mediator.plan.rewrite.push_filters import push_filters
from mediator.plan.rewrite.push_slices import end_of
from mediator.plan.rewrite.share_scans import share_scans
from mediator.plan.scalars import Column
from mediator.plan.split import Capabilities, split
from mediator.plan.unfold.context import Context
from mediator.plan.unfold.forecast import forecast
from mediator.plan.unfold.modifiers import unfold_select, window
from mediator.sparql.algebra import Select, Variable
from mediator.terms.types import INT

_MOST_ARMS = 64
_MANY_ROWS = 50_000
"""From here on, branches are read one by one: a union's tags would cost more than its round trips save."""


def plan_select(
    select: Select, context: Context, capabilities: Capabilities, *, any_row: bool = False
) -> Plan:
    """With `any_row`, all that is asked is whether there is a solution."""
    with trusting() as keys:
        plan = _with_premises(select, context, capabilities, any_row)
    if not (unread := [key for key in keys if not _always_reads(plan, key)]):
        return plan
    scans = (Scan(key.numbers_in, (Column(key.type, key),)) for key in unread if key.numbers_in)
    return replace(plan, check=_reading(scans, capabilities))


def _always_reads(plan: Plan, key: Field) -> bool:
    if any(x and not _always_reads(x, key) for x in (plan.hopeful, plan.shortcut)):
        return False
    if len(plan.outputs) != 1 or not isinstance(fragment := plan.outputs[0].node, Fragment):
        return False
    return any(x.field == key for scan in fragment.plan.walk() if isinstance(scan, Scan) for x in scan.reads)


def _reading(scans: Iterable[Scan], capabilities: Capabilities) -> Plan:
    """A statement for each source, which reads a row of each of its scans."""
    arms: dict[str, list[Arm]] = {}
    for scan in scans:
        arms.setdefault(scan.table.source, []).append(Arm(Slice(scan, limit=ONE), ()))
    return Plan(tuple(Output(split(Union((), tuple(x)), set(), capabilities), (), ()) for x in arms.values()))


def _with_premises(select: Select, context: Context, capabilities: Capabilities, any_row: bool) -> Plan:
    spent = context.work.branches
    forecast(select, context, {})

    def attempt(allowed: Collection[Premise] | None) -> tuple[Plan, Collection[Premise]]:
        context.work.branches = spent
        with assuming(allowed) as used:
            return _plan(select, context, capabilities, any_row), used

    hopeful, used = attempt(None)
    if not used:
        return hopeful
    plan, _ = attempt(())
    # Checking a premise reads its table, so it must spare at least one such read.
    paying = [x for x in used if _scans(hopeful, x.table) < _scans(plan, x.table)]
    if not paying:
        return plan
    if len(paying) < len(used):
        hopeful, used = attempt(paying)
    checker = _Planner((), capabilities, Duplicates.FREE)
    checks = (
        tuple(checker.plan([Branch(x, {})], None, ONE) for x in each.counterexamples()) for each in used
    )
    return replace(plan, hopeful=hopeful, premises=tuple(checks))


def _scans(plan: Plan, table: Table) -> int:
    fragments = (x for output in plan.outputs for x in output.node.walk() if isinstance(x, Fragment))
    return sum(isinstance(x, Scan) and x.table is table for each in fragments for x in each.plan.walk())


def _plan(select: Select, context: Context, capabilities: Capabilities, any_row: bool) -> Plan:
    offset, limit = (None, None) if select.order else window(select, context)
    if not select.order:
        select = replace(select, offset=0, limit=None)
    branches = unfold_select(select, context, outermost=not any_row)
    if any_row and limit is None:
        limit = ONE
    duplicates = Duplicates.FREE if any_row and not offset else Duplicates.COUNT
    planner = _Planner(select.variables, capabilities, duplicates)
    plan = planner.plan(branches, offset, limit)
    # Pages must not overlap, so only a query with no OFFSET may take other rows than the full plan would.
    if limit and not offset and not duplicates and any(quick := [_sampled(b.node, limit) for b in branches]):
        sampled = [Branch(node or b.node, b.bindings) for node, b in zip(quick, branches, strict=True)]
        return replace(plan, shortcut=planner.plan(sampled, None, limit), enough=limit)
    return plan


def _sample_size(limit: int) -> int:
    return min(limit * 20 + 1000, 2**62)


def _sampled(node: Node, limit: Fixed) -> Node | None:
    """The plan with only the first rows of a large input to its DISTINCT, which would read them all."""
    if not isinstance(node, Group) or node.aggregates or Estimator(node).rows(node.input) < _MANY_ROWS:
        return None
    return node.with_inputs(Slice(node.input, limit=derive(_sample_size, INT, limit)))


class _Planner:
    def __init__(
        self, variables: Sequence[Variable], capabilities: Capabilities, duplicates: Duplicates
    ) -> None:
        self._variables = variables
        self._capabilities = capabilities
        self._duplicates = duplicates

    def plan(self, branches: list[Branch], offset: Fixed | None, limit: Fixed | None) -> Plan:
        if len(branches) == 1 and (offset or limit):
            return Plan(tuple(self._outputs(branches[0], offset, limit)))
        end = limit and end_of(offset, limit)
        by_sources: dict[frozenset[str], list[Branch]] = {}
        for branch in branches:
            by_sources.setdefault(branch.sources, []).append(branch)
        outputs: list[Output] = []
        for sources, group in by_sources.items():
            # Solutions of shared rows come in an order that depends on the limit, which would spoil paging.
            shared = share_scans(group) if len(group) > 1 and not (offset or limit) else []
            saves_much = 0 < len(shared) <= max(1, len(group) // 2)
            small = len(sources) == 1 and 1 < len(group) <= _MOST_ARMS and not saves_much
            if united := small and self._united(group, end):
                outputs += united
            elif shared:
                outputs += (output for node, uses in shared for output in self._finish(node, uses))
            else:
                outputs += (output for branch in group for output in self._outputs(branch, None, end))
        # A limit may be reached before the outputs that need several sources have their turn.
        outputs.sort(key=lambda output: not isinstance(output.node, Fragment))
        return Plan(tuple(outputs), offset, limit)

    def _united(self, branches: list[Branch], limit: Fixed | None) -> list[Output]:
        """The branches as one statement, if their source can make it."""
        union = collapse(branches)
        if Estimator(union.node).rows(union.node) > _MANY_ROWS:
            return []
        outputs = self._outputs(union, None, limit)
        return outputs if all(isinstance(output.node, Fragment) for output in outputs) else []

    def _outputs(self, branch: Branch, offset: Fixed | None, limit: Fixed | None) -> list[Output]:
        node = Slice(branch.node, (), offset, limit) if offset or limit else branch.node
        return self._finish(node, [(s.TRUE, branch.bindings)])

    def _finish(self, node: Node, solutions: list[tuple[s.Scalar, Bindings]]) -> list[Output]:
        wanted = [
            Use(when, tuple(bindings.get(v, UNBOUND) for v in self._variables))
            for when, bindings in solutions
        ]
        node, uses = compute_in_plan(node, wanted)
        needed = s.columns_of(
            x for use in uses for x in (use.when, *(y for term in use.terms for y in term.scalars))
        )
        if is_empty(node := push_filters(node)):
            return []
        node = split(prune_columns(node, needed, self._duplicates), needed, self._capabilities)
        return [Output(node, s.in_order(needed), uses)]
