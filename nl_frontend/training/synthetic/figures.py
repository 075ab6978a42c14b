"""Questions that count, add up or group."""

from nl_frontend import form as f
from nl_frontend.candidates.scene import Hop
from nl_frontend.training.synthetic.english import Predicate, listed, plural
from nl_frontend.training.synthetic.listings import column
from nl_frontend.training.synthetic.predicates import clause, counted, things
from nl_frontend.training.synthetic.speaker import LIST, WHAT, Asked, Speaker, Unsayable

_FUNCTIONS: dict[f.Function, str] = {
    "avg": "average|average|mean|avg",
    "sum": "total|total|total|combined|sum of|total amount of",
    "max": "maximum|highest|max|largest",
    "min": "minimum|lowest|min|smallest",
}
_SIGNS: dict[f.Sign, str] = {
    "-": "{} minus {}|difference between {} and {}",
    "/": "{} divided by {}|ratio of {} to {}",
    "*": "{} times {}|{} multiplied by {}",
}


def count(say: Speaker, node: f.Node) -> Asked:
    if say.chance(0.5):
        text = f"how many {say.noun(node, True)} {clause(say, node, True)}"
    elif say.chance(0.3):
        ways = "how many {} are there|how many {} do we have|how many {}|how many {} in total"
        text = say.one_of(ways, say.noun(node, True, 0.6))
    else:
        ways = "number of {}|count {}|count the {}|how many {}|what is the number of {}|how many {} are there"
        text = say.one_of(ways, things(say, node))
    return text, say.select(counted(node))


def _number(say: Speaker, node: f.Node) -> tuple[str, f.Field]:
    found = say.field(
        say.wander(node, 0, 0, 0, 0, 1, 1, 2), "number", fits=lambda x: not say.world.is_time(x)
    )
    word = say.word(found.attribute)
    return (word.removesuffix(" amount") if say.chance(0.5) else word), found


def _quantity(say: Speaker, node: f.Node) -> tuple[str, f.Field | f.Arithmetic]:
    if say.chance(0.05):
        dates = say.field(node, "date"), say.field(node, "date")
        first, last = sorted(dates, key=lambda x: say.world.index.schema.attributes.index(x.attribute))
        ways = "number of days between {} and {}|days from {} to {}|time between {} and {}"
        said = say.one_of(ways, say.word(first.attribute), say.word(last.attribute))
        return said, f.Arithmetic("-", last, first)
    if say.chance(0.8):
        return _number(say, node)
    sign = say.pick((*_SIGNS, "+", "+", "+", "+"))
    words, fields = zip(
        *(_number(say, node) for _ in range(say.pick((2, 2, 3, 4)) if sign == "+" else 2)), strict=True
    )
    whole = fields[0]
    for each in fields[1:]:
        whole = f.Arithmetic(sign, whole, each)
    if sign in _SIGNS:
        return say.one_of(_SIGNS[sign], *words), whole
    ways = "{1}|sum of {0}|sum of {0}|overall figure, which is the sum of {0},"
    return say.one_of(ways, listed(words), " plus ".join(words)), whole


def measure(say: Speaker, node: f.Node) -> tuple[str, f.Aggregate]:
    function = say.pick([*_FUNCTIONS, *list(_FUNCTIONS)[:2] * 2])
    word, quantity = _quantity(say, node)
    return f"{say.one_of(_FUNCTIONS[function])} {word}", f.Aggregate(function, quantity)


def _measures(say: Speaker, node: f.Node) -> tuple[str, list[f.Aggregate]]:
    """Such as "average price and weight", or "lowest and highest price"."""
    said, first = measure(say, node)
    if say.chance(0.8) or isinstance(first.of, f.Arithmetic):
        return said, [first]
    if say.chance(0.4):
        word, other = _number(say, node)
        return f"{said} and {word}", [first, f.Aggregate(first.function, other)]
    if say.chance(0.3):
        also, second = measure(say, node)
        return f"{said} and {also}", [first, second]
    function = say.pick([each for each in _FUNCTIONS if each != first.function])
    return f"{_FUNCTIONS[function].partition('|')[0]} and {said}", [f.Aggregate(function, first.of), first]


def aggregate(say: Speaker, node: f.Node) -> Asked:
    said, measures = _measures(say, node)
    text = f"{said} {say.one_of('of|of|for|among|of all|of the')} {things(say, node)}"
    return say.one_of(WHAT, text), say.select(*measures)


def calculation(say: Speaker, node: f.Node) -> Asked:
    said, quantity = _quantity(say, node)
    if any(not edge.relation.many and edge.object == node for edge in say.edges):
        raise Unsayable
    text = f"{said} {say.one_of('of each|for each|for every')} {say.noun(node, False)}"
    if say.names(node):
        return say.one_of(WHAT, text), say.select(*say.identity(node), quantity)
    key = say.field(node, "text")
    return say.one_of(WHAT, f"{text} by {say.word(key.attribute)}"), say.select(key, quantity)


def _grouping(say: Speaker, node: f.Node) -> tuple[str, list[f.Node | f.Field], tuple[f.Node | f.Field, ...]]:
    """The words, what is shown, and the groups."""
    far = say.wander(node, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, fits=lambda hop: hop.forward or hop.relation.many)
    if far == node or say.chance(0.3):
        key = say.field(far, "text")
        return say.word(key.attribute), [key], (key,)
    return say.word(far.cls), say.identity(far), tuple(dict.fromkeys((far, *say.identity(far))))


def grouped(say: Speaker, node: f.Node) -> Asked:
    word, keys, groups = _grouping(say, node)
    if say.chance(0.08):
        also, more = column(say, node, 0, 1)
        word, keys, groups = f"{word} and {also}", [*keys, *more], (*groups, *more)
    each = say.one_of("per {}|by {}|by {}|for each {}|in each {}", word)
    whose = things(say, node, modifiers=say.chance(0.2))
    if say.chance(0.5):
        ways = "how many {0} {1}|number of {0} {1}|count {0} {1}|how many {0} are there {1}"
        ways += (
            "|how many {0} does each {2} have|list each {2} with its number of {0}|for each {2}, how many {0}"
        )
        return say.one_of(ways, whose, each, word), say.select(*keys, counted(node), groups=groups)
    said, measures = _measures(say, node)
    text = say.one_of(
        "{0} of {1} {2}|{0} of {1} {2}|{0} {2}" if len(say.where) == 0 else "{0} of {1} {2}",
        said,
        whose,
        each,
    )
    if not any(node in f.parts(part) for part in (*keys, *measures)) and whose not in text:
        raise Unsayable
    return say.one_of(WHAT, text), say.select(*keys, *measures, groups=groups)


def _having(say: Speaker, node: f.Node, amount: str) -> Predicate:
    phrases = []
    if len(say.edges) == 1 and not say.mentioned:
        phrases = say.world.phrases[Hop(say.edges[0].relation, say.edges[0].subject != node)]
    return Predicate.of(say.pick([*phrases * 2, "have {}"]), amount)


def best_group(say: Speaker, node: f.Node) -> Asked:
    word, keys, groups = _grouping(say, node)
    most, by = say.chance(0.7), counted(node)
    if say.chance(0.25):
        said, by = measure(say, node)
        said = f"the {'highest' if most else 'lowest'} {said} of {say.noun(node, True, 0.1)}"
    else:
        grade = say.one_of("the most|the most|most|the largest number of" if most else "the fewest|the least")
        said = f"{grade} {things(say, node, modifiers=say.chance(0.15))}"
    having = _having(say, node, said)
    ways = [f"{say.one_of('which|what')} {word} {having.finite(say.random, False)}"] * 3
    ways.append(say.one_of(WHAT, f"{word} {having.modifier(say.random, False, 'that')}"))
    if by == counted(node) and not say.where:
        common = f"{'most' if most else 'least'} {say.one_of('common|frequent')} {word}"
        ways.append(say.one_of(WHAT, f"{common} {say.one_of('of|among')} {plural(say.word(node.cls))}"))
    return say.pick(ways), say.select(*keys, groups=groups, order=(f.Order(by, most),), limit=1)


def large_groups(say: Speaker, node: f.Node) -> Asked:
    word, keys, groups = _grouping(say, node)
    bound, condition = say.bound(counted(node), None)
    having = _having(say, node, f"{bound} {say.noun(node, True, 0.1)}")
    ways = [f"which {plural(word)} {having.finite(say.random, True)}"]
    ways.append(say.one_of(LIST, f"{plural(word)} {having.modifier(say.random, True, 'that')}"))
    select = say.select(*keys, groups=groups, having=(condition,))
    if say.chance(0.25):
        return f"how many {plural(word)} {having.finite(say.random, True)}", f.Count(select)
    return say.pick(ways), select
