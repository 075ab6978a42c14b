"""Questions as staff ask them: shares, ratios, and totals that no word calls a sum."""

from nl_frontend import form as f
from nl_frontend.training.synthetic.english import Predicate, plural
from nl_frontend.training.synthetic.figures import grouping, measure
from nl_frontend.training.synthetic.predicates import clause, counted, things
from nl_frontend.training.synthetic.speaker import LIST, WHAT, Asked, Speaker, Unsayable

_EACH = "per {}|by {}|by {}|for each {}|in each {}"
_SHARE = "percentage|percentage|percent|share|proportion|fraction|%"
_PERIODIC = {"year": "yearly|annual", "quarter": "quarterly", "month": "monthly", "day": "daily"}


def _share(say: Speaker, node: f.Node) -> tuple[str, str, f.Share]:
    """As a noun phrase, and as a question."""
    inner, same = say.inner(node)
    inner.mentioned = say.mentioned
    word, whole = say.one_of(_SHARE), node
    if say.chance(0.2):
        total, summed = _total(say, node, 0)
        whose, whole = things(inner, same, modifiers=say.chance(0.7)), summed.of  # type: ignore[assignment]
        phrase = f"{word} of {say.one_of('|total|the')} {total} from {whose}"
        asked = f"what {word} of {total} {say.one_of('comes from|is from|is for')} {whose}"
    elif say.chance(0.35):
        whose = things(inner, same, modifiers=say.chance(0.5))
        phrase = f"{word} of {whose}"
        asked = say.one_of(WHAT, phrase)
    else:
        whose, said = say.noun(node, True, 0.15), clause(inner, same, True)
        phrase, asked = f"{word} of {whose} that {said}", f"what {word} of {whose} {said}"
    if not inner.where and not inner.edges:
        raise Unsayable
    where = (f.Among(node, inner.select(same)),) if inner.edges else tuple(inner.where)
    return phrase, asked, f.Share(whole, where)


def _rate(say: Speaker, node: f.Node) -> tuple[str, str, f.Share]:
    """Such as "cancellation rate"."""
    inner, same = say.inner(node)
    left = inner.field(same, "boolean")
    inner.state(left, True)
    ways = "{0} rate of {1}|{1} {0} rate|rate of {0} among {1}"
    phrase = say.one_of(ways, say.word(left.attribute).removeprefix("is "), plural(say.word(node.cls)))
    return phrase, say.one_of(WHAT, phrase), f.Share(node, tuple(inner.where))


def share(say: Speaker, node: f.Node) -> Asked:
    phrase, asked, figure = (_rate if say.chance(0.2) else _share)(say, node)
    if say.chance(0.6):
        return say.pick((asked, asked, say.one_of(WHAT, phrase))), say.select(figure)
    word, keys, groups = grouping(say, node)
    if say.chance(0.7):
        text = f"{say.pick((asked, phrase))} {say.one_of(_EACH, word)}"
        return text, say.select(*keys, figure, groups=groups)
    most = say.chance(0.7)
    text = f"which {word} has the {'highest' if most else 'lowest'} {phrase}"
    return text, say.select(*keys, groups=groups, order=(f.Order(figure, most),), limit=1)


def ratio(say: Speaker, node: f.Node) -> Asked:
    (first, left), (second, right) = (
        (f"number of {plural(say.word(node.cls))}", counted(node))
        if place and say.chance(0.25)
        else measure(say, node)
        for place in range(2)
    )
    if isinstance(left.of, f.Field) and left.function == "max" and say.chance(0.7):
        second, right = f"lowest {say.word(left.of.attribute)}", f.Aggregate("min", left.of)
        return _difference(say, node, first, second, f.Arithmetic("-", left, right))
    if say.chance(0.3):
        return _difference(say, node, first, second, f.Arithmetic("-", left, right))
    said = say.one_of("ratio of {} to {}|{} divided by {}|{} over {}", first, second)
    return _overall_or_grouped(say, node, said, f.Arithmetic("/", left, right))


def _difference(say: Speaker, node: f.Node, first: str, second: str, figure: f.Arithmetic) -> Asked:
    said = say.one_of("difference between the {} and the {}|{} minus {}|gap between {} and {}", first, second)
    return _overall_or_grouped(say, node, said, figure)


def _overall_or_grouped(say: Speaker, node: f.Node, said: str, figure: f.Arithmetic) -> Asked:
    text = say.one_of(WHAT, f"{said} {say.one_of('of|for')} {things(say, node, modifiers=say.chance(0.3))}")
    if say.chance(0.5):
        return text, say.select(figure)
    word, keys, groups = grouping(say, node)
    return f"{text} {say.one_of(_EACH, word)}", say.select(*keys, figure, groups=groups)


def average_count(say: Speaker, node: f.Node) -> Asked:
    far = say.wander(node, 1, 1, 1, 2, fits=lambda hop: hop.forward or hop.relation.many)
    ways = "average number of {0} per {1}|what is the average number of {0} per {1}|average {0} per {1}"
    ways += "|how many {0} does each {1} have on average|on average, how many {0} are there per {1}"
    text = say.one_of(ways, say.noun(node, True, 0.1), say.word(far.cls))
    return text, say.select(f.Arithmetic("/", counted(node), counted(far)))


def _total(say: Speaker, node: f.Node, *lengths: int) -> tuple[str, f.Aggregate]:
    """A number that adds up, by a word for its sum or by its own."""
    spoken = any(map(say.world.totals.get, say.world.index.schema.attributes))
    far = say.wander(node, *lengths, fits=lambda hop: not hop.forward)
    found = say.field(
        far, "number", fits=lambda x: say.world.totals.get(x) if spoken else _adds_up(x.labels[0])
    )
    nouns = [each for each in say.world.totals[found.attribute] if not each.startswith("to ")]
    return say.pick([*nouns * 2, say.word(found.attribute)]), f.Aggregate("sum", found)


def _adds_up(label: str) -> bool:
    return label.rpartition(" ")[2] in ("amount", "quantity", "sales", "total", "hours", "cost", "points")


def totals(say: Speaker, node: f.Node) -> Asked:
    said, total = _total(say, node, 0)
    if say.chance(0.3):
        whose = things(say, node, modifiers=1)
        ways = "total {0} from {1}|how much {0} from {1}|what were the total {0} of {1}"
        return say.one_of(ways + "|how many {0} in {1}" * said.endswith("s"), said, whose), say.select(total)
    word, keys, groups = grouping(say, node)
    text = f"{say.one_of('||total')} {said} {say.one_of('per {}|by {}', word)}"
    if word in _PERIODIC and say.chance(0.5):
        text = f"{say.one_of(_PERIODIC[word])} {said}"
    if say.chance(0.3):
        text += f" {_when(say, node)}"
    if say.chance(0.2):
        text = f"which {word} {say.one_of('has|had')} the {say.one_of('most|highest')} {said}"
        if say.where:
            raise Unsayable
        return text, say.select(*keys, groups=groups, order=(f.Order(total, True),), limit=1)
    return say.one_of("{0}|{0}|{0}|show {0}|what is the {0}", text), say.select(*keys, total, groups=groups)


def _when(say: Speaker, node: f.Node) -> str:
    """By the main date of the node, or of what it belongs to."""
    if not say.world.main_date(node.cls):
        node = say.wander(node, 1, fits=lambda hop: hop.forward and say.world.main_date(hop.far))
    date = say.field(node, fits=lambda each: each == say.world.main_date(node.cls))
    said, condition = say.bound(date, date.attribute)
    say.where.append(condition)
    return said


def leaders(say: Speaker, node: f.Node) -> Asked:
    """Such as "top 5 customers by revenue"."""
    if say.chance(0.7):
        said, figure = _total(say, node, 1, 1, 2, 3)
    else:
        far = say.wander(node, 1, 1, 2, fits=lambda hop: not hop.forward)
        said, figure = say.one_of("number of {0}|{0}", plural(say.word(far.cls))), counted(far)
    limit, most = say.pick((1, 3, 5, 10)), say.chance(0.85)
    if limit == 1:
        text = f"which {say.noun(node, False, 0.1)} has the {'most' if most else 'least'} {said}"
    else:
        text = say.one_of(
            LIST, f"{'top' if most else 'bottom'} {limit} {say.noun(node, True, 0.1)} by {said}"
        )
    if (verbs := _verbs(say, figure)) and limit == 1 and not say.where and say.chance(0.6):
        doing = Predicate.of(f"{say.pick(verbs)} the {'most' if most else 'least'}").finite(say.random, False)
        text = f"which {say.word(node.cls)} {doing}"
    if say.chance(0.2):
        text += f" {_when(say, getattr(figure.of, 'node', figure.of))}"  # type: ignore[arg-type]
    groups = tuple(dict.fromkeys((node, *say.identity(node))))
    return text, say.select(*say.identity(node), groups=groups, order=(f.Order(figure, most),), limit=limit)


def _verbs(say: Speaker, figure: f.Aggregate) -> list[str]:
    words = say.world.totals[figure.of.attribute] if isinstance(figure.of, f.Field) else []
    return [each[3:] for each in words if each.startswith("to ")]


def total_of_one(say: Speaker, node: f.Node) -> Asked:
    """Such as "how much did Ann spend"."""
    (said, total), whose = _total(say, node, 1, 1, 2), say.named(node)
    ways = [say.one_of("total {0} of {1}|{1} total {0}|what is the total {0} for {1}", said, whose)]
    ways += [f"how much {Predicate.of(x).inverted(say.random, whose, False)}" for x in _verbs(say, total) * 2]
    when = _when(say, total.of.node) if isinstance(total.of, f.Field) and say.chance(0.3) else ""
    return f"{say.pick(ways)} {when}", say.select(total)
