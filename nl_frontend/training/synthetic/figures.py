"""Questions that count, add up or group."""

from typing import TypeAlias

from nl_frontend import form as f
from nl_frontend.candidates.scene import Hop
from nl_frontend.training.synthetic.english import Predicate, listed, plural
from nl_frontend.training.synthetic.listings import column
from nl_frontend.training.synthetic.predicates import clause, counted, things
from nl_frontend.training.synthetic.speaker import LIST, WHAT, Asked, Speaker, Unsayable

Key: TypeAlias = f.Node | f.Field | f.Period

_UNITS: tuple[f.Unit, ...] = ("year", "year", "month", "month", "month", "quarter", "day")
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
        say.wander(node, 0, 0, 0, 0, 0, 1, 1, 2, 3), "number", fits=lambda x: not say.world.is_time(x)
    )
    word = say.word(found.attribute)
    if found.node != node and (word == "amount" or (" " not in word and say.chance(0.3))):
        word = f"{say.word(found.node.cls)} {word}"
    return (word.removesuffix(" amount") if say.chance(0.5) else word), found


def _quantity(say: Speaker, node: f.Node) -> tuple[str, f.Field | f.Arithmetic]:
    if say.chance(0.1):
        dates = say.field(node, "date"), say.field(node, "date")
        first, last = sorted(dates, key=lambda x: say.world.index.schema.attributes.index(x.attribute))
        ways = "number of days between {} and {}|days from {} to {}|time between {} and {}"
        said = say.one_of(ways, say.word(first.attribute), say.word(last.attribute))
        if (events := say.world.states.get(last.attribute)) and say.chance(0.6):
            ways = "time to {0}|days to {0}|number of days it takes to {0}|days until they {0}"
            said = say.one_of(ways, say.pick([phrase for phrase, holds in events if holds]))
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
    said = say.one_of(ways, listed(words), " plus ".join(words))
    if say.chance(0.25):
        word, other = _number(say, node)
        if say.chance(0.5):
            return f"{word} divided by the {said}", f.Arithmetic("/", other, whole)
        return f"{said} divided by the {word}", f.Arithmetic("/", whole, other)
    return said, whole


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
    key = say.field(say.wander(node, 0, 0, 0, 1, 2, fits=lambda hop: hop.forward), "text")
    return say.one_of(WHAT, f"{text} by {say.word(key.attribute)}"), say.select(key, quantity)


def grouping(say: Speaker, node: f.Node) -> tuple[str, list[Key], tuple[Key, ...]]:
    """The words, what is shown, and the groups."""
    if (dated := say.world.main_date(node.cls)) and dated.kind == "date" and say.chance(0.25):
        unit = say.pick(_UNITS)
        date = say.field(node, "date", fits=lambda x: x == dated or say.chance(0.2))
        period = f.Period(unit, date)
        named = date.attribute != dated or say.chance(0.1)
        return f"{unit} of {say.word(date.attribute)}" if named else unit, [period], (period,)
    far = say.wander(node, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, fits=lambda hop: hop.forward or hop.relation.many)
    if far == node or say.chance(0.4):
        key = say.field(far, "text", *["boolean"][: say.chance(0.2)])
        ways = (
            "{1}"
            if far == node or say.word(far.cls) in key.attribute.labels[0]
            else "{1}|{1}|{0} {1}|{0}'s {1}"
        )
        return say.one_of(ways, say.word(far.cls), say.word(key.attribute)), [key], (key,)
    return say.word(far.cls), [*say.identity(far)], tuple(dict.fromkeys((far, *say.identity(far))))


def grouped(say: Speaker, node: f.Node) -> Asked:
    word, keys, groups = grouping(say, node)
    if say.chance(0.08):
        also, more = column(say, node, 0, 1)
        word, keys, groups = f"{word} and {also}", [*keys, *more], (*groups, *more)
    each = say.one_of("per {}|by {}|by {}|for each {}|in each {}|of each {}", word)
    whose = things(say, node, modifiers=say.chance(0.2))
    if say.chance(0.5):
        ways = "how many {0} {1}|number of {0} {1}|count {0} {1}|how many {0} are there {1}"
        ways += (
            "|how many {0} does each {2} have|list each {2} with its number of {0}|for each {2}, how many {0}"
        )
        ways += "|{0} {1}|{0} {1}|{0} {1}|breakdown of {0} {1}" * (" and " not in word and each[0] in "pb")
        return say.one_of(ways, whose, each, word), say.select(*keys, counted(node), groups=groups)
    said, measures = _measures(say, node)
    if say.chance(0.12):
        text = say.one_of(
            "number of {0} and their {1} {2}|how many {0} {2} and what is the {1}", whose, said, each
        )
        return text, say.select(*keys, counted(node), *measures, groups=groups)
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
    word, keys, groups = grouping(say, node)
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
        if most and len(say.edges) == 1:
            ways.append(say.one_of(WHAT, f"{word} that is most popular with {plural(say.word(node.cls))}"))
        common = f"{'most' if most else 'least'} {say.one_of('common|frequent')} {word}"
        ways.append(say.one_of(WHAT, f"{common} {say.one_of('of|among')} {plural(say.word(node.cls))}"))
    return say.pick(ways), say.select(*keys, groups=groups, order=(f.Order(by, most),), limit=1)


def large_groups(say: Speaker, node: f.Node) -> Asked:
    word, keys, groups = grouping(say, node)
    bound, condition = say.bound(counted(node), None)
    having = _having(say, node, f"{bound} {say.noun(node, True, 0.1)}")
    ways = [f"which {plural(word)} {having.finite(say.random, True)}"]
    ways.append(say.one_of(LIST, f"{plural(word)} {having.modifier(say.random, True, 'that')}"))
    select = say.select(*keys, groups=groups, having=(condition,))
    if say.chance(0.25):
        return f"how many {plural(word)} {having.finite(say.random, True)}", f.Count(select)
    return say.pick(ways), select
