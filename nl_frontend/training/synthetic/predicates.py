"""What can be said of a node, and noun phrases made of it."""

from typing import Any

from nl_frontend import form as f
from nl_frontend.candidates.scene import Hop
from nl_frontend.links import Value
from nl_frontend.training.synthetic.english import Predicate, graded, indefinite
from nl_frontend.training.synthetic.properties import (
    LOOSELY,
    either,
    has_amount,
    has_value,
    in_state,
    missing,
    spelt,
    two_fields,
)
from nl_frontend.training.synthetic.speaker import Speaker, Unsayable


def counted(node: f.Node) -> f.Aggregate:
    return f.Aggregate("count", node, True)


def things(say: Speaker, node: f.Node, many: bool = True, modifiers: int | None = None) -> str:
    text = say.noun(node, many, 0.25)
    for place in range(say.pick((0, 1, 1, 1, 1, 2, 2, 3)) if modifiers is None else modifiers):
        relative = "who" if node.cls in say.world.people else say.one_of("that|that|which")
        modifier = predicate(say, node).modifier(say.random, many, relative)
        text += f" {say.one_of('and||') if place else ''} {modifier}"
    return text


def clause(say: Speaker, node: f.Node, many: bool) -> str:
    """One finite predicate, or two."""
    first = predicate(say, node)
    text = first.finite(say.random, many)
    if first.subject or say.chance(0.7):
        return text
    second = predicate(say, node)
    if second.subject:
        raise Unsayable
    if len(say.nodes) == 1 and all(isinstance(x, f.Comparison) for x in say.where[-2:]) and say.chance(0.3):
        return f"{text} {either(say)} {second.finite(say.random, many)}"
    if say.chance(0.25) and second.verb in ("be", "have"):
        return f"{text} {second.modifier(say.random, many, 'and')}"
    return f"{text} {'but' if second.negated else 'and'} {second.finite(say.random, many)}"


def the_extreme(say: Speaker, node: f.Node) -> str:
    inner, same = say.inner(node)
    if say.chance(0.2):
        hop = inner.hop(same, lambda hop: hop.relation.many or not hop.forward)
        far, most = inner.follow(same, hop), say.chance(0.8)
        amount = f"the {'most' if most else 'fewest'} {inner.noun(far, True, 0)}"
        having = Predicate.of(say.pick(say.world.phrases[hop]), amount).modifier(say.random, False, "that")
        said, order, groups = f"{say.word(node.cls)} {having}", f.Order(counted(far), most), [same]
    else:
        (said, order), groups = inner.extreme(same, things(inner, same, False, say.chance(0.2))), []
    say.where.append(f.Among(node, inner.select(same, groups=tuple(groups), order=(order,), limit=1)))
    return f"the {said}"


def predicate(say: Speaker, node: f.Node) -> Predicate:
    for _ in range(8):
        nodes, edges, where = len(say.nodes), len(say.edges), len(say.where)
        try:
            return say.random.choices(list(_WAYS), list(_WAYS.values()))[0](say, node)
        except Unsayable:
            del say.nodes[nodes:], say.edges[edges:], say.where[where:]
    raise Unsayable


def _ever(say: Speaker, node: f.Node) -> Predicate:
    """A relation with nothing said of its other end: "never sold"."""
    inner, same = say.inner(node)
    inner.follow(same, hop := inner.hop(same, say.world.states.get))
    phrase, holds = say.pick(say.world.states[hop])
    negated = holds and say.chance(0.7)
    say.where.append(f.Among(node, inner.select(same), negated or not holds))
    if negated and phrase.startswith("be ") and say.chance(0.6):
        return Predicate("be", f"never {phrase[3:]}")
    return Predicate.of(phrase, negated=negated)


def _both_ends(say: Speaker, node: f.Node) -> Predicate:
    """Such as "from Lima to Accra"."""
    hop = say.hop(node, lambda x: x.forward and say.world.has_rival(x.relation))
    first = Predicate.of(say.pick(say.world.phrases[hop]), say.named(say.follow(node, hop)))
    other = say.hop(node, lambda x: x.forward and x.far == hop.far)
    second = Predicate.of(say.pick(say.world.phrases[other]), say.named(say.follow(node, other)))
    rest = (
        second.rest if second.rest.startswith(("to ", "from ")) else second.modifier(say.random, True, "and")
    )
    return first._replace(rest=f"{first.rest} {rest}")


def _comparison(say: Speaker, node: f.Node) -> Predicate:
    left, (inner, same), more = say.field(node, "number"), say.inner(node), say.chance(0.6)
    other, adjectives = f.Field(same, left.attribute), say.world.adjectives(left.attribute, more)
    right: Value | f.Select
    if say.chance(0.25):
        said, right = say.one_of("average|the average"), inner.select(f.Aggregate("avg", other))
    elif adjectives and say.chance(0.6):
        said, right = say.constant(left.attribute)
    else:
        said = (
            inner.named(same)
            if say.chance(0.7)
            else f"{say.one_of('all|all the')} {things(inner, same, True, 1)}"
        )
        right = inner.select(f.Aggregate("max" if more else "min", other))
    say.where.append(f.Comparison(left, ">" if more else "<", right))
    if adjectives:
        return Predicate("be", f"{graded(say.pick(adjectives))[0]} than {said}")
    grade = say.one_of("a higher|more|a greater" if more else "a lower|less")
    return Predicate("have", f"{grade} {say.word(left.attribute)} than {said}")


def _some(say: Speaker, node: f.Node) -> str:
    if say.chance(0.62):
        return say.named(node)
    if say.chance(0.3):
        return the_extreme(say, node)
    if node.via:
        inner, same = say.inner(node)
        said = things(inner, same, True, 1)
        say.where.append(f.Among(node, inner.select(same)))
        return said
    said = things(say, node, many := say.chance(0.5), say.chance(0.7))
    return said if many else indefinite(said)


def _related(say: Speaker, node: f.Node) -> Predicate:
    hop = say.hop(node)
    phrase, negated = say.pick(say.world.phrases[hop]), say.chance(0.17)
    if hop.near == hop.far and not hop.forward:
        inner, subject = say.inner(node)
        same = inner.follow(subject, Hop(hop.relation))
        said = say.one_of("anyone|others") if negated else inner.named(subject)
        say.where.append(f.Among(node, inner.select(same), negated))
        return Predicate.of(phrase, said, negated)
    if negated or ((hop.relation.many or not hop.forward) and say.chance(0.17)):
        said = _in_a_query_of_its_own(say, node, hop, negated)
        return Predicate.of(phrase, said, negated and not said.startswith("no "))
    said = _some(say, say.follow(node, hop))
    back = say.world.phrases.get(Hop(hop.relation, not hop.forward))
    if back and len(said.split()) < 4 and not said.endswith("s") and say.chance(0.3):
        return Predicate.of(say.pick(back))._replace(subject=said)
    return Predicate.of(phrase, said)


def _in_a_query_of_its_own(say: Speaker, node: f.Node, hop: Hop, negated: bool) -> str:
    """None of something, a number of them, or two particular ones."""
    inner, same = say.inner(node)
    far = inner.follow(same, hop)
    clauses: dict[str, Any] = {}
    if negated:
        said = (
            say.one_of("any {}|no {}|{}", inner.noun(far, True, 0.2))
            if say.chance(0.5)
            else _some(inner, far)
        )
    elif say.chance(0.5):
        bound, condition = say.bound(counted(far), None)
        said, clauses = f"{bound} {inner.noun(far, True, 0.1)}", {"having": (condition,), "groups": (same,)}
    else:
        negated = say.chance(0.3)
        ways = "{} but not {}|{} and not {}" if negated else "both {} and {}|{} and {}"
        said = say.one_of(ways, say.named(say.follow(node, hop), True), inner.named(far, True))
    say.where.append(f.Among(node, inner.select(same, **clauses), negated))
    return said


def _distant(say: Speaker, node: f.Node) -> Predicate:
    """A condition on a class that goes unnamed, one to three hops away."""
    negated = say.chance(0.12)
    speaker, near = say.inner(node) if negated else (say, node)
    far = speaker.wander(near, 1, 1, 1, 2, 2, 3)
    if say.chance(0.55):
        found = Predicate.of(f"{say.pick(LOOSELY)} {{}}", speaker.named(far))
    else:
        found = say.pick((has_value, has_value, has_amount, in_state))(speaker, far)
    speaker.check_nearest(near)
    if negated and found.negated:
        raise Unsayable
    if negated:
        say.where.append(f.Among(node, speaker.select(near), negated=True))
    return found._replace(negated=negated or found.negated)


_WAYS = {
    has_value: 6,
    has_amount: 7,
    in_state: 5,
    _ever: 1.5,
    two_fields: 0.8,
    _both_ends: 2,
    _comparison: 1.5,
    _related: 8,
    _distant: 4,
    missing: 0.5,
    spelt: 0.3,
}
