"""What can be said of a node, and noun phrases made of it."""

from typing import Any

from nl_frontend import form as f
from nl_frontend.candidates.scene import Hop
from nl_frontend.links import Value
from nl_frontend.training.synthetic.english import Predicate, graded, indefinite
from nl_frontend.training.synthetic.speaker import Speaker, Unsayable
from nl_frontend.training.synthetic.world import PLACE

_LOOSELY = ("have", "be in", "be for", "be with", "involve", "be at", "be on", "use")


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
        return f"{text} {_either(say)} {second.finite(say.random, many)}"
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


def _either(say: Speaker) -> str:
    say.where[-2:] = [f.AnyOf(tuple((each,) for each in say.where[-2:]))]
    return "or"


def _value(say: Speaker, node: f.Node) -> Predicate:
    left, negated = say.field(node, "text"), say.chance(0.12)
    if left.attribute.many and (negated or say.chance(0.15)):
        inner, same = say.inner(node)
        said = "" if negated else f"{say.equals(left)} and "
        said += inner.equals(f.Field(same, left.attribute))
        say.where.append(f.Among(node, inner.select(same), negated))
    else:
        said = say.equals(left, "!=" if negated else "=")
        if not negated and say.chance(0.1):
            second = say.equals(left)
            said += f" {_either(say)} {second}"
    if said.istitle() and not negated and not PLACE.search(left.attribute.labels[0]) and say.chance(0.08):
        return Predicate(say.one_of("have|make|offer|run|use|provide"), "", subject=said)
    word = say.word(left.attribute)
    labelled = [f"have {word} {{}}", f"have {{}} {word}", f"have {indefinite(word)} of {{}}"]
    labelled += [f"be in the {{}} {word}", f"{say.pick(_LOOSELY)} {{}}", "have {}"]
    return Predicate.of(say.pick([*say.phrases(left.attribute) * 5, *labelled]), said, negated)


def _amount(say: Speaker, node: f.Node) -> Predicate:
    left = say.field(node, "number", "date", "time")
    said, condition = say.bound(left, left.attribute)
    say.where.append(condition)
    word = say.word(left.attribute)
    labelled = [f"have {word} {{}}", f"have {indefinite(word)} {say.one_of('of|')} {{}}"]
    if word in ("date", "year"):
        labelled += ["be {}"] * 3
    elif word.endswith("s") or word.startswith("number "):
        labelled += [f"have {{}} {word.removeprefix('number ').removeprefix('of ')}"] * 2
    return Predicate.of(say.pick([*say.phrases(left.attribute), *labelled]), said)


def _flag(say: Speaker, node: f.Node) -> Predicate:
    left, negated = say.field(node, "boolean"), say.chance(0.35)
    say.where.append(f.Comparison(left, "=", Value(0, 0, "boolean", str(not negated).lower())))
    phrase = say.pick(say.phrases(left.attribute) or [f"have {say.word(left.attribute)}"])
    return Predicate.of(phrase, negated=negated)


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


def _missing(say: Speaker, node: f.Node) -> Predicate:
    left, known = say.field(node, "text", "number", "date"), say.chance(0.25)
    say.where.append(f.Missing(left, known))
    ways = (
        "a known {}|a recorded {}|any {}"
        if known
        else "no {}|no {}|no {} recorded|a missing {}|an unknown {}"
    )
    return Predicate("have", say.one_of(ways, say.word(left.attribute)))


def _spelling(say: Speaker, node: f.Node) -> Predicate:
    name = say.pick(say.names(node))
    words = say.pick(say.world.values.get(name.attribute, ()))[0].split()
    ways: list[tuple[f.Operator, str, str]] = [
        ("starts", "starting with|beginning with|that starts with", words[0][: say.pick((1, 1, 3))]),
        ("ends", "ending with|that ends in", words[-1][-3:]),
        ("contains", "containing|that contains|including", say.pick(words)),
    ]
    operator, verbs, text = say.pick(ways)
    say.where.append(f.Comparison(name, operator, Value(0, 0, "text", text)))
    shown = say.pick((text, f"'{text}'"))
    return Predicate("have", f"a {say.word(name.attribute)} {say.one_of(verbs)} {shown}")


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
        found = Predicate.of(f"{say.pick(_LOOSELY)} {{}}", speaker.named(far))
    else:
        found = say.pick((_value, _value, _amount, _flag))(speaker, far)
    if negated and found.negated:
        raise Unsayable
    if negated:
        say.where.append(f.Among(node, speaker.select(near), negated=True))
    return found._replace(negated=negated or found.negated)


_WAYS = {
    _value: 6,
    _amount: 7,
    _flag: 3,
    _comparison: 1.5,
    _related: 8,
    _distant: 4,
    _missing: 0.3,
    _spelling: 0.3,
}
