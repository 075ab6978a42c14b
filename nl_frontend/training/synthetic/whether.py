"""Questions that are answered yes or no."""

from nl_frontend import form as f
from nl_frontend.candidates.scene import Hop
from nl_frontend.training.synthetic.english import Predicate, indefinite
from nl_frontend.training.synthetic.figures import measure
from nl_frontend.training.synthetic.predicates import counted, predicate, the_extreme, things
from nl_frontend.training.synthetic.speaker import Asked, Speaker


def of_any(say: Speaker, node: f.Node) -> Asked:
    many = say.chance(0.5)
    if say.chance(0.55):
        said = things(say, node, many, say.pick((1, 1, 2)))
        ways = "are there any {0}|are there {0}|do we have any {0}|any {0}"
        ways = ways if many else "is there {1}|is there any {0}|do we have {1}"
        return say.one_of(ways, said, indefinite(said)), f.Exists(say.select(node))
    subject = "anyone" if say.world.people == {node.cls} and not many else f"any {say.noun(node, many)}"
    return predicate(say, node).inverted(say.random, subject, many), f.Exists(say.select(node))


def of_one(say: Speaker, node: f.Node) -> Asked:
    subject = say.named(node, bare=(bare := say.chance(0.6)))
    if say.chance(0.06):
        text = f"is {subject} {the_extreme(say, node)}"
    elif bare and say.names(node) and say.chance(0.2):
        noun = indefinite(say.noun(node, False, 0.8))
        text = say.one_of(
            "is {0} {1}|is {0} {1}|is there {1} called {0}|do we have {1} named {0}", subject, noun
        )
    elif say.chance(0.2):
        left = say.field(node, "number", "text")
        if left.attribute.kind == "text":
            said = say.equals(left)
        else:
            said, condition = say.bound(left, left.attribute)
            say.where.append(condition)
        text = say.one_of("is the {0} of {1} {2}|is {1}'s {0} {2}", say.word(left.attribute), subject, said)
    else:
        text = predicate(say, node).inverted(say.random, subject, many=False)
    return text, f.Exists(say.select(node))


def of_two(say: Speaker, node: f.Node) -> Asked:
    """Such as "does Ann report to Bob"."""
    hop = say.hop(node, lambda x: x.forward and (x.near == x.far or say.chance(0.4)))
    ends = [say.named(node, say.chance(0.8)), say.named(say.follow(node, hop), say.chance(0.8))]
    back = say.world.phrases.get(Hop(hop.relation, False))
    if back and say.chance(0.4):
        text = Predicate.of(say.pick(back), ends[0]).inverted(say.random, ends[1], many=False)
    else:
        text = Predicate.of(say.pick(say.world.phrases[hop]), ends[1]).inverted(say.random, ends[0], False)
    return text, f.Exists(say.select(node))


def of_a_figure(say: Speaker, node: f.Node) -> Asked:
    if say.chance(0.5):
        bound, condition = say.bound(counted(node), None)
        text = f"{say.one_of('are there|do we have')} {bound} {things(say, node)}"
    else:
        said, figure = measure(say, node)
        bound, condition = say.bound(figure, getattr(figure.of, "attribute", None))
        text = f"is the {said} of {things(say, node, modifiers=say.chance(0.4))} {bound}"
    return text, f.Exists(say.select(node, having=(condition,)))


def of_all(say: Speaker, node: f.Node) -> Asked:
    many = say.chance(0.6)
    subject = f"{'all' if many else 'every'} {say.noun(node, many)}"
    inner, same = say.inner(node)
    text = predicate(inner, same).inverted(say.random, subject, many)
    say.where.append(f.Among(node, inner.select(same), negated=True))
    return text, f.Exists(say.select(node), negated=True)
