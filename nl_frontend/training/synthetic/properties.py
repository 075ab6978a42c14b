"""What can be said of a node's own attributes."""

from nl_frontend import form as f
from nl_frontend.links import Value
from nl_frontend.training.synthetic.english import Predicate, indefinite
from nl_frontend.training.synthetic.speaker import Speaker
from nl_frontend.training.synthetic.world import PLACE

LOOSELY = ("have", "be in", "be for", "be with", "involve", "be at", "be on", "use")


def either(say: Speaker) -> str:
    say.where[-2:] = [f.AnyOf(tuple((each,) for each in say.where[-2:]))]
    return "or"


def has_value(say: Speaker, node: f.Node) -> Predicate:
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
            said += f" {either(say)} {second}"
    if said.istitle() and not negated and not PLACE.search(left.attribute.labels[0]) and say.chance(0.08):
        return Predicate(say.one_of("have|make|offer|run|use|provide"), "", subject=said)
    word = say.word(left.attribute)
    labelled = [f"have {word} {{}}", f"have {{}} {word}", f"have {indefinite(word)} of {{}}"]
    labelled += [f"be in the {{}} {word}", f"{say.pick(LOOSELY)} {{}}", "have {}"]
    return Predicate.of(say.pick([*say.phrases(left.attribute) * 5, *labelled]), said, negated)


def has_amount(say: Speaker, node: f.Node) -> Predicate:
    left = say.field(node, "number", "date", "time")
    said, condition = say.bound(left, left.attribute)
    say.where.append(condition)
    word = say.word(left.attribute)
    labelled = [f"have {word} {{}}", f"have {indefinite(word)} {say.one_of('of|')} {{}}"]
    if word in ("date", "year") or left.attribute == say.world.main_date(node.cls):
        labelled += ["be {}"] * 3
    elif word.endswith("s") or word.startswith("number "):
        labelled += [f"have {{}} {word.removeprefix('number ').removeprefix('of ')}"] * 2
    return Predicate.of(say.pick([*say.phrases(left.attribute), *labelled]), said)


def in_state(say: Speaker, node: f.Node) -> Predicate:
    left, negated = say.field(node, fits=say.world.states.get), say.chance(0.4)
    phrase, holds = say.pick(say.world.states[left.attribute])
    negated &= holds
    say.state(left, holds != negated)
    yet = negated and left.attribute.kind == "date" and say.chance(0.4)
    return Predicate.of(phrase + " yet" * yet, negated=negated)


def two_fields(say: Speaker, node: f.Node) -> Predicate:
    """Such as "paid after the due date"."""
    kind, more = say.one_of("date|date|number"), say.chance(0.65)
    left, right = say.field(node, kind), say.field(say.wander(node, 0, 0, 0, 1), kind)
    say.where.append(f.Comparison(left, ">" if more else "<", right))
    grades = (
        ("before|earlier than", "after|later than")
        if kind == "date"
        else ("below|less than", "above|more than")
    )
    said = f"{say.one_of(grades[more])} {say.one_of('the|the|their|')} {say.word(right.attribute)}"
    return Predicate.of(
        say.pick([*say.phrases(left.attribute) * 2, f"have {say.word(left.attribute)} {{}}"]), said
    )


def missing(say: Speaker, node: f.Node) -> Predicate:
    left, known = say.field(node, "text", "number", "date"), say.chance(0.25)
    say.where.append(f.Missing(left, known))
    ways = (
        "a known {}|a recorded {}|any {}"
        if known
        else "no {}|no {}|no {} recorded|a missing {}|an unknown {}"
    )
    return Predicate("have", say.one_of(ways, say.word(left.attribute)))


def spelt(say: Speaker, node: f.Node) -> Predicate:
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
