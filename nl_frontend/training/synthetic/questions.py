"""Whole questions, each kind built from the phrases of a `Speaker`."""

from collections.abc import Callable
from random import Random
from typing import TypeAlias

from nl_frontend import form as f
from nl_frontend.candidates.scene import Hop
from nl_frontend.training.synthetic.english import Predicate, indefinite, plural
from nl_frontend.training.synthetic.phrases import Speaker, Unsayable
from nl_frontend.training.synthetic.world import World, adjectives

Asked: TypeAlias = tuple[str, f.Form]

_LIST = "list {0}|show {0}|show me the {0}|{0}|{0}|list all {0}|find the {0}|what are the {0}|give me all {0}|name the {0}"
_WHAT = "what is the {0}|what is the {0}|{0}|show the {0}|give me the {0}|tell me the {0}|what's the {0}"
_FUNCTIONS: dict[f.Function, str] = {
    "avg": "average|average|mean|avg", "sum": "total|total|combined|sum of", "max": "maximum|highest|max|largest",
    "min": "minimum|lowest|min|smallest",
}  # fmt: skip


def question(world: World, random: Random) -> Asked:
    while True:
        node = f.Node(random.choice(world.index.schema.classes))
        kind = random.choices(list(_KINDS), list(_KINDS.values()))[0]
        try:
            text, form = kind(Speaker(world, random, nodes=[node]), node)
        except Unsayable:
            continue
        if len(words := text.split()) < 30:
            return " ".join(words).replace(" ,", ","), form


def _counted(node: f.Node) -> f.Aggregate:
    return f.Aggregate("count", node, True)


def _predicates(say: Speaker, node: f.Node, many: bool) -> str:
    first = say.predicate(node)
    text = first.finite(say.random, many)
    if not first.subject and say.chance(0.25):
        before = len(say.where)
        second = say.predicate(node)
        either = len(say.where) == before + 1 and len(say.nodes) == 1 and say.chance(0.3)
        if second.subject or (either and not all(isinstance(x, f.Comparison) for x in say.where[-2:])):
            raise Unsayable
        if either:
            say.where[-2:] = [f.AnyOf(tuple((each,) for each in say.where[-2:]))]
        text += f" {'or' if either else 'but' if second.negated else 'and'} {second.finite(say.random, many)}"
    return text


def _members(say: Speaker, node: f.Node) -> Asked:
    if say.chance(0.5):
        text = say.say(_LIST, say.things(node))
    elif say.chance(0.4 if node.cls in say.world.people else 0.05):
        text = f"{'who' if node.cls in say.world.people else 'what'} {_predicates(say, node, False)}"
        if len(say.nodes) == 1 and len(say.world.people) != 1:
            raise Unsayable
    else:
        many = say.chance(0.8)
        text = f"{say.say('which|which|what')} {say.noun(node, many, 0.2)} {_predicates(say, node, many)}"
    return text, say.select(say.identity(node))


def _count(say: Speaker, node: f.Node) -> Asked:
    if say.chance(0.5):
        text = f"how many {say.noun(node, True)} {_predicates(say, node, True)}"
    elif say.chance(0.3):
        text = say.say(
            "how many {} are there|how many {} do we have|how many {}", say.things(node, True, 0, 0.6)
        )
    else:
        text = say.say(
            "number of {}|count {}|count the {}|how many {}|what is the number of {}", say.things(node)
        )
    return text, say.select(_counted(node))


def _one(say: Speaker, node: f.Node) -> tuple[str, dict[str, object]]:
    """One member: named, the first by something, or what another's relation leads to."""
    if say.chance(0.72):
        return say.named(node), {}
    if say.chance(0.5):
        return f"the {say.things(node, False, 1, 0.1)}", {}
    said, order = say.extreme(node, say.things(node, False, say.chance(0.3), 0.1))
    return f"the {said}", {"order": (order,), "limit": 1}


def _fact(say: Speaker, node: f.Node) -> Asked:
    asked = say.field(node)
    attribute, word = asked.attribute, say.word(asked.attribute)
    whose, clauses = _one(say, node)
    ways = [say.say(_WHAT, f"{word} of {whose}")] * 2
    if len(whose.split()) < 3:
        ways += [f"what is {whose}'s {word}", f"{whose} {word}", f"what {word} does {whose} have"]
    ways += [f"how {pair[0]} is {whose}" for pair in adjectives(attribute)] * 2
    for phrase in say.phrases(attribute) if attribute.kind != "boolean" else ():
        before, _, unit = phrase.partition("{}")
        gap = Predicate.of(before.strip()).inverted(say.random, whose, many=False)
        if say.is_time(attribute):
            ways += [f"when {gap}"] * 3
        elif attribute.kind == "text":
            place = before.endswith((" in ", " from ")) and word in (
                "city",
                "town",
                "country",
                "location",
                "birthplace",
            )
            ways += [
                f"{say.say('what|which')} {word} {gap}",
                *[f"where {gap.removesuffix(' in')}"] * 2 * place,
            ]
        elif not before.startswith("be"):
            ways += [f"how many {unit} {gap}" if unit else f"how much {gap}"] * 3
    if word in ("population", "inhabitants", "residents"):
        ways += [
            say.say(
                "how many people live in {}|how many people are there in {}|number of people in {}", whose
            )
        ] * 3
    return say.pick(ways), say.select(asked, **clauses)


def _related_fact(say: Speaker, node: f.Node) -> Asked:
    """Such as "who is the author of X", where the relation is a noun."""
    hop = say.hop(node, lambda hop: hop.forward)
    nouns = [
        name.removeprefix("has ") for name in hop.relation.labels if " " not in name.removeprefix("has ")
    ]
    role = say.pick(
        [noun for noun in nouns if not noun.endswith("s")] or [say.word(hop.far)][: hop.near != hop.far]
    )
    far = say.follow(node, hop)
    whose = say.named(node)
    if say.chance(0.4):
        asked = say.field(far)
        text = say.say("{0} of the {1} of {2}|{0} of {2}'s {1}", say.word(asked.attribute), role, whose)
        return say.say(_WHAT, text), say.select(asked)
    ask = "who" if hop.far in say.world.people else "what"
    ways = "{0} is the {1} of {2}|{0} is {2}'s {1}|{1} of {2}"
    return say.say(ways, ask, plural(role) if hop.relation.many else role, whose), say.select(
        say.identity(far)
    )


def _column(say: Speaker, node: f.Node) -> tuple[str, f.Node | f.Field]:
    """An attribute of the node or of a class near it."""
    far = node
    for _ in range(say.pick((0, 0, 0, 1, 1, 2))):
        far = say.follow(far, say.hop(far, lambda hop: f.Node(hop.far) not in say.nodes))
    if far != node and isinstance(name := say.identity(far), f.Field) and say.chance(0.6):
        return say.word(far.cls), name
    asked = say.field(far)
    word, noun = say.word(asked.attribute), say.word(far.cls)
    return word if far == node or noun in word else say.say(
        "{0} {1}|{0}'s {1}|{1} of the {0}", noun, word
    ), asked


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _report(say: Speaker, node: f.Node) -> Asked:
    columns = [_column(say, node) for _ in range(say.pick((1, 1, 2, 2, 3, 4)))]
    words, outputs = [word for word, _ in columns], [output for _, output in columns]
    identity, things = say.identity(node), say.things(node)
    if say.chance(0.4):
        text = say.say(
            _LIST, f"{things} {say.say('with their|and their|, with|along with the')} {_listed(words)}"
        )
        return text, say.select(identity, *outputs)
    if isinstance(identity, f.Field) and say.chance(0.4):
        words, outputs = ["name", *words], [identity, *outputs]
    ways = "{0} of {1}|{0} of the {1}|{0} for all {1}" + "|{1} by {0}" * (len(words) > 2)
    return say.say(_LIST, say.say(ways, _listed(words), things)), say.select(*outputs)


def _values(say: Speaker, node: f.Node) -> Asked:
    asked = say.field(node, "text")
    words, things = plural(say.word(asked.attribute)), say.things(node, modifiers=say.chance(0.3))
    if say.chance(0.5):
        ways = "how many different {0} do {1} have|how many {0} are there among {1}|number of distinct {0} of {1}"
        return say.say(ways, words, things), say.select(f.Aggregate("count", asked, True))
    ways = "what {0} do {1} have|which {0} are there for {1}|list the different {0} of {1}"
    return say.say(ways, words, things), say.select(asked, distinct=True)


def _quantity(say: Speaker, node: f.Node) -> tuple[str, f.Field | f.Arithmetic]:
    def number() -> f.Field:
        far = node
        if say.chance(0.25):
            far = say.follow(node, say.hop(node, lambda hop: f.Node(hop.far) not in say.nodes))
        return say.field(far, "number", fits=lambda attribute: not say.is_time(attribute))

    if say.chance(0.03):
        first, last = sorted(
            (say.field(node, "date"), say.field(node, "date")),
            key=lambda x: say.world.index.schema.attributes.index(x.attribute),
        )
        ways = "number of days between {} and {}|days from {} to {}|time between {} and {}"
        return say.say(ways, say.word(first.attribute), say.word(last.attribute)), f.Arithmetic(
            "-", last, first
        )
    left = number()
    if not say.chance(0.12):
        return say.word(left.attribute), left
    sign: f.Sign = say.pick(("+", "+", "+", "-", "/", "*"))
    others = [number() for _ in range(say.pick((1, 1, 2, 3)) if sign == "+" else 1)]
    words = [say.word(each.attribute) for each in (left, *others)]
    whole: f.Field | f.Arithmetic = left
    for each in others:
        whole = f.Arithmetic(sign, whole, each)
    if sign == "+":
        return say.say(
            "{1}|sum of {0}|amount, which is the sum of {0},", _listed(words), " plus ".join(words)
        ), whole
    ways = {
        "-": "{} minus {}|difference between {} and {}",
        "/": "{} divided by {}|ratio of {} to {}|{} per {}",
    }
    return say.say(ways.get(sign, "{} times {}|{} multiplied by {}"), *words), whole


def _measure(say: Speaker, node: f.Node) -> tuple[str, f.Aggregate]:
    function = say.pick([*_FUNCTIONS, "avg", "avg", "sum"])
    word, quantity = _quantity(say, node)
    return f"{say.say(_FUNCTIONS[function])} {word}", f.Aggregate(function, quantity)


def _aggregate(say: Speaker, node: f.Node) -> Asked:
    said, measure = _measure(say, node)
    things = say.things(node)
    return say.say(_WHAT, f"{said} {say.say('of|of|for|among|of all|of the')} {things}"), say.select(measure)


def _calculation(say: Speaker, node: f.Node) -> Asked:
    said, quantity = _quantity(say, node)
    text = say.say(_WHAT, f"{said} {say.say('of each|for each|for every')} {say.noun(node, False)}")
    return text, say.select(say.identity(node), quantity)


def _grouping(say: Speaker, node: f.Node) -> tuple[str, f.Node | f.Field, tuple[f.Node | f.Field, ...]]:
    if say.chance(0.4):
        key = say.field(node, "text")
        return say.word(key.attribute), key, (key,)
    far = node
    for _ in range(say.pick((1, 1, 1, 2))):
        far = say.follow(
            far,
            say.hop(far, lambda hop: f.Node(hop.far) not in say.nodes and (hop.forward or hop.relation.many)),
        )
    if say.chance(0.25):
        key = say.field(far, "text")
        return say.word(key.attribute), key, (key,)
    return say.word(far.cls), say.identity(far), tuple(dict.fromkeys((far, say.identity(far))))


def _grouped(say: Speaker, node: f.Node) -> Asked:
    word, key, groups = _grouping(say, node)
    each = say.say("per {}|by {}|for each {}|in each {}", word)
    things = say.things(node, modifiers=say.chance(0.2))
    if say.chance(0.5):
        ways = "how many {0} {1}|number of {0} {1}|count {0} {1}|how many {0} are there {1}|how many {0} does each {2} have"
        return say.say(ways, things, each, word), say.select(key, _counted(node), groups=groups)
    said, measure = _measure(say, node)
    return say.say(_WHAT, f"{said} of {things} {each}"), say.select(key, measure, groups=groups)


def _best_group(say: Speaker, node: f.Node) -> Asked:
    word, key, groups = _grouping(say, node)
    most, measure = say.chance(0.75), _counted(node)
    if say.chance(0.25):
        said, measure = _measure(say, node)
        said = f"the {'highest' if most else 'lowest'} {said} of {say.noun(node, True, 0.1)}"
    else:
        grade = say.say("the most|the most|most|the largest number of" if most else "the fewest|the least")
        said = f"{grade} {say.things(node, modifiers=say.chance(0.15))}"
    edge = say.edges[0] if len(say.edges) == 1 and key == say.identity(say.nodes[1]) else None
    phrases = say.world.phrases[Hop(edge.relation, edge.subject != node)] if edge else []
    predicate = Predicate.of(say.pick([*phrases, "have {}"]), said)
    ways = [f"which {word} {predicate.finite(say.random, False)}"] * 2
    ways.append(say.say(_WHAT, f"{word} {predicate.modifier(say.random, False, 'that')}"))
    return say.pick(ways), say.select(key, groups=groups, order=(f.Order(measure, most),), limit=1)


def _best(say: Speaker, node: f.Node) -> Asked:
    limit = say.pick((1, 1, 1, 1, 1, 3, 5, 10))
    said, order = say.extreme(node, say.things(node, limit > 1, say.chance(0.5)))
    ask = "who" if node.cls in say.world.people else say.say("what|which")
    if limit > 1:
        text = say.say(_LIST, say.say("{} {}|top {} {}", limit, said))
    elif " that has " in said:
        text = f"which {said.replace(' that has ', ' has ')}"
    else:
        text = say.say("{0} is the {1}|{0} is the {1}|{1}|show the {1}", ask, said)
    return text, say.select(say.identity(node), order=(order,), limit=limit)


def _sorted(say: Speaker, node: f.Node) -> Asked:
    key, descending = say.field(node, "number", "date"), say.chance(0.5)
    way = say.say(
        "descending|, highest first|from high to low" if descending else "||ascending|, lowest first"
    )
    text = f"{say.things(node)} {say.say('sorted by|ordered by|in order of')} {say.word(key.attribute)} {way}"
    return say.say(_LIST, text), say.select(say.identity(node), order=(f.Order(key, descending),))


def _whether_any(say: Speaker, node: f.Node) -> Asked:
    many = say.chance(0.5)
    if say.chance(0.55):
        things = say.things(node, many, say.pick((1, 1, 2)))
        ways = (
            "are there any {0}|are there {0}|do we have any {0}|any {0}"
            if many
            else "is there {1}|is there any {0}|do we have {1}"
        )
        return say.say(ways, things, indefinite(things)), f.Exists(say.select(node))
    subject = "anyone" if say.world.people == {node.cls} and not many else f"any {say.noun(node, many)}"
    return say.predicate(node).inverted(say.random, subject, many), f.Exists(say.select(node))


def _whether_one(say: Speaker, node: f.Node) -> Asked:
    subject = say.named(node, bare=say.chance(0.6))
    if say.chance(0.08):
        return f"is {subject} {say.the_extreme(node)}", f.Exists(say.select(node))
    if say.chance(0.1):
        noun = say.noun(node, False, 0.9)
        if subject.islower() or subject.split()[0].islower():
            raise Unsayable
        text = (
            f"is {subject} {indefinite(noun)}"
            if say.where[1:]
            else f"is there {indefinite(noun)} called {subject}"
        )
        return text, f.Exists(say.select(node))
    if say.chance(0.15):
        left = say.field(node, "number")
        bound, condition = say.bound(left, left.attribute)
        say.where.append(condition)
        text = say.say("is the {0} of {1} {2}|is {1}'s {0} {2}", say.word(left.attribute), subject, bound)
        return text, f.Exists(say.select(node))
    return say.predicate(node).inverted(say.random, subject, many=False), f.Exists(say.select(node))


def _whether_measure(say: Speaker, node: f.Node) -> Asked:
    if say.chance(0.5):
        bound, condition = say.bound(_counted(node), None)
        return f"are there {bound} {say.things(node)}", f.Exists(say.select(node, having=(condition,)))
    said, measure = _measure(say, node)
    bound, condition = say.bound(measure, getattr(measure.of, "attribute", None))
    return f"is the {said} of {say.things(node)} {bound}", f.Exists(say.select(node, having=(condition,)))


def _whether_all(say: Speaker, node: f.Node) -> Asked:
    subject, before = f"all {say.noun(node, True)}", len(say.where)
    inner = say.inner(node)
    predicate = inner.predicate(node)
    say.where[before:] = [f.Among(node, inner.select(node), negated=True)]
    return predicate.inverted(say.random, subject, many=True), f.Exists(say.select(node), negated=True)


_KINDS: dict[Callable[[Speaker, f.Node], Asked], float] = {
    _members: 22, _count: 12, _fact: 14, _related_fact: 4, _report: 9, _values: 2, _aggregate: 7, _calculation: 1.5,
    _grouped: 7, _best_group: 5, _best: 8, _sorted: 1.5, _whether_any: 5, _whether_one: 10, _whether_measure: 1.2,
    _whether_all: 0.7,
}  # fmt: skip
