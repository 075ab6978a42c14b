"""Questions that ask for members or for their values."""

import re

from nl_frontend import form as f
from nl_frontend.training.synthetic.english import Predicate, graded, listed, plural
from nl_frontend.training.synthetic.predicates import clause, things
from nl_frontend.training.synthetic.speaker import LIST, WHAT, Asked, Speaker, Unsayable
from nl_frontend.training.synthetic.world import PLACE

_CODE = re.compile(r"\b(number|code|id|reference)$")
_TALLY = re.compile("^number of |^(total )?[a-z]+[^su]s$|^population$")


def members(say: Speaker, node: f.Node) -> Asked:
    person = node.cls in say.world.people
    if say.chance(0.5):
        text = say.one_of(LIST, things(say, node))
    elif say.chance(0.45 if person else 0.05):
        text = f"{'who' if person else 'what'} {clause(say, node, False)}"
        if len(say.nodes) == 1 and len(say.world.people) != 1 and " than " not in text:
            raise Unsayable
    else:
        many = say.chance(0.8)
        text = f"{say.one_of('which|which|what')} {say.noun(node, many, 0.2)} {clause(say, node, many)}"
    return text, say.select(*say.identity(node))


def _one(say: Speaker, node: f.Node) -> tuple[str, dict[str, object]]:
    """One member: named, described, or the first by something."""
    if say.chance(0.68):
        return say.named(node), {}
    if say.chance(0.5):
        return f"the {things(say, node, False, 1)}", {}
    said, order = say.extreme(node, things(say, node, False, say.chance(0.4)))
    return f"the {said}", {"order": (order,), "limit": 1}


def fact(say: Speaker, node: f.Node) -> Asked:
    asked = say.field(node)
    attribute, word = asked.attribute, say.word(asked.attribute)
    whose, clauses = _one(say, node)
    ways = [say.one_of(WHAT, f"{word} {say.one_of('of|of|of|of|in|for')} {whose}")] * 3
    if len(whose.split()) < 3:
        ways += [f"what is {whose}'s {word}", f"{whose} {word}", f"what {word} does {whose} have"]
    ways += [f"how {adjective} is {whose}" for adjective in say.world.adjectives(attribute, True)] * 2
    for phrase in say.phrases(attribute):
        before, _, unit = phrase.partition("{}")
        gap = Predicate.of(before.strip()).inverted(say.random, whose, many=False)
        if say.world.is_time(attribute):
            ways += [f"when {gap}"] * 3
        elif attribute.kind == "text":
            ways.append(f"{say.one_of('what|which')} {word} {gap}")
            ways += [f"where {gap.removesuffix(' in')}"] * 2 * bool(PLACE.search(word))
        elif not before.startswith("be"):
            ways += [f"how many {unit} {gap}" if unit else f"how much {gap}"] * 3
    return say.pick(ways), say.select(asked, **clauses)


def stored_count(say: Speaker, node: f.Node) -> Asked:
    """A "how many" whose answer is an attribute."""
    asked = say.field(node, "number", fits=lambda each: _TALLY.search(each.labels[0]))
    word, (whose, clauses) = re.sub("^(number|total)( of)? ", "", say.word(asked.attribute)), _one(say, node)
    ways = "how many {0} does {1} have|how many {0} are in {1}|number of {0} in {1}"
    ways += "|how many {0} are there in {1}"
    if word in ("population", "inhabitants", "residents"):
        word = say.one_of("people|people|people|residents|citizens|inhabitants")
        ways += "|how many {0} live in {1}|how many {0} live in {1}|how many {0} in {1}"
    return say.one_of(ways, word, whose), say.select(asked, **clauses)


def whereabouts(say: Speaker, node: f.Node) -> Asked:
    whose, clauses = _one(say, node)
    if say.chance(0.5):
        asked = [say.field(node, "text", fits=lambda each: PLACE.search(each.labels[0]))]
    else:
        asked = say.names(say.wander(node, 1, fits=lambda x: x.forward and PLACE.search(x.far.labels[0])))
    text = say.one_of("where is {0}|where is {0}|where is {0} located|where can i find {0}", whose)
    return text, say.select(say.pick(asked), **clauses)


def related_fact(say: Speaker, node: f.Node) -> Asked:
    """Such as "who is the author of X" and "where is X"."""
    hop = say.hop(node, lambda hop: hop.forward)
    roles = (label.removeprefix("has ") for label in hop.relation.labels)
    nouns = [role for role in roles if " " not in role and not role.endswith("s")]
    role = say.pick(nouns or [say.word(hop.far)][: hop.near != hop.far])
    far, (whose, clauses) = say.follow(node, hop), _one(say, node)
    if say.chance(0.35):
        asked = say.field(far)
        text = say.one_of("{0} of the {1} of {2}|{0} of {2}'s {1}", say.word(asked.attribute), role, whose)
        return say.one_of(WHAT, text), say.select(asked, **clauses)
    ways = "{0} is the {1} of {2}|{0} is {2}'s {1}|{1} of {2}"
    if any(phrase.endswith((" in {}", " at {}")) for phrase in say.world.phrases[hop][:1]):
        ways += "|where is {2}|where is {2}|which {1} is {2} in|in which {1} is {2}"
    text = say.one_of(ways, "who" if hop.far in say.world.people else "what", role, whose)
    return text, say.select(*say.identity(far), **clauses)


def column(say: Speaker, node: f.Node, *lengths: int) -> tuple[str, list[f.Node | f.Field]]:
    """An attribute of the node or of a class near it, or that class's name."""
    far = say.wander(node, *lengths)
    noun = say.word(far.cls)
    if far != node and say.names(far) and say.chance(0.6):
        return say.one_of("{0}|{0}|{0} name", noun), say.identity(far)
    asked = say.field(far)
    word = say.word(asked.attribute)
    if far != node and word.endswith("amount") and say.chance(0.5):
        return noun, [asked]
    plain = far == node or noun in word or (len(word.split()) > 1 if say.chance(0.6) else say.chance(0.3))
    return word if plain else say.one_of("{0} {1}|{0}'s {1}|{1} of the {0}", noun, word), [asked]


def report(say: Speaker, node: f.Node) -> Asked:
    columns = [column(say, node, 0, 0, 0, 0, 1, 1, 2, 3) for _ in range(say.pick((1, 1, 2, 2, 3, 4)))]
    words, outputs = [word for word, _ in columns], [each for _, shown in columns for each in shown]
    if say.chance(0.12):
        text = say.one_of(WHAT, f"{listed(words)} of {say.named(node)}")
        return text, say.select(*outputs)
    whose = things(say, node, modifiers=say.pick((0, 0, 1, 1, 2)))
    if say.chance(0.35):
        text = f"{whose} {say.one_of('with their|and their|, with|along with the')} {listed(words)}"
        return say.one_of(LIST, text), say.select(*say.identity(node), *outputs)
    if len(say.names(node)) == 1 and say.chance(0.4):
        words, outputs = ["name", *words], [*say.names(node), *outputs]
    elif say.chance(0.3):
        words = list(map(plural, words))
    ways = "{0} of {1}|{0} of the {1}|{0} for all {1}" + "|{1} by {0}" * (len(words) > 1)
    return say.one_of(LIST, say.one_of(ways, listed(words), whose)), say.select(*outputs)


def extract(say: Speaker, node: f.Node) -> Asked:
    """Many columns from many classes, as a business asks for them."""
    columns: list[tuple[str, list[f.Node | f.Field]]] = []
    for _ in range(say.pick((3, 4, 5, 6, 7, 8))):
        size = len(say.nodes), len(say.edges)
        try:
            columns.append(column(say, node, 0, 0, 1, 1, 2, 2, 3, 4))
        except Unsayable:
            del say.nodes[size[0] :], say.edges[size[1] :]
    if len(columns) < 2:
        raise Unsayable
    if say.chance(0.5):
        columns.append(columns.pop(0))
    (*words, last), outputs = [word for word, _ in columns], [x for _, shown in columns for x in shown]
    ways = "{0} by {1}|{0} by {1}|{0} and their {1}|{1} for all {0}|{1} of each of the {0}"
    ways += "|{0} and the corresponding {1}|{2} of the {0} by {3}|{0} with {2} by {3}|{0}, including {1}"
    whose = things(say, node, modifiers=say.chance(0.25))
    said = say.one_of(ways, whose, listed([*words, last]), listed(words), last)
    openings = (
        "return all the {}|return {}|what are all the {}|list the {}|i need the {}|give me a report of {}"
    )
    return say.one_of(openings, said), say.select(*dict.fromkeys(outputs))


def best_of_each(say: Speaker, node: f.Node) -> Asked:
    far = say.wander(node, 0, 1, 1, 1, 2, fits=lambda hop: hop.forward)
    key = (
        say.field(far, "text", fits=lambda x: not _CODE.search(x.labels[0]))
        if far == node or say.chance(0.2)
        else far
    )
    word, shown = (say.word(far.cls), say.identity(far)) if key == far else (say.word(key.attribute), [key])  # type: ignore[union-attr]
    said, order = say.extreme(node, things(say, node, False, say.chance(0.1)))
    ways = "{0} in each {1}|{0} per {1}|{0} of each {1}|{0} for each {1}|{0} in every {1}"
    text = say.one_of(WHAT, say.one_of(ways, said, word))
    text = text if say.chance(0.8) else f"for each {word}, {say.one_of(WHAT, said)}"
    return text, say.select(*shown, *say.identity(node), order=(order,), within=key)


def distinct_values(say: Speaker, node: f.Node) -> Asked:
    asked = say.field(node, "text")
    words, whose = plural(say.word(asked.attribute)), things(say, node, modifiers=say.chance(0.3))
    if say.chance(0.5):
        ways = "how many different {0} do {1} have|how many {0} are there among {1}"
        ways += "|number of distinct {0} of {1}"
        return say.one_of(ways, words, whose), say.select(f.Aggregate("count", asked, True))
    ways = "what {0} do {1} have|which {0} are there for {1}|list the different {0} of {1}"
    return say.one_of(ways, words, whose), say.select(asked, distinct=True)


def best(say: Speaker, node: f.Node) -> Asked:
    limit = say.pick((1, 1, 1, 1, 1, 1, 2, 3, 5, 10))
    said, order = say.extreme(node, things(say, node, limit > 1, say.chance(0.55)))
    ask = "who" if node.cls in say.world.people else say.one_of("what|which")
    if limit > 1:
        size = say.pick((limit, {2: "two", 3: "three", 5: "five", 10: "ten"}[limit]))
        text = say.one_of(LIST, say.one_of("{0} {1}|top {0} {1}", size, said))
        if said.startswith(("latest", "last", "first", "newest")):
            text = say.one_of(LIST, said.replace(" ", f" {size} ", 1))
    elif " that has the " in said:
        text = f"{say.one_of('which|what')} {' has the '.join(said.rsplit(' that has the ', 1))}"
    else:
        text = say.one_of("{0} is the {1}|{0} is the {1}|{1}|show the {1}", ask, said)
    return text, say.select(*say.identity(node), order=(order,), limit=limit)


def top(say: Speaker, node: f.Node) -> Asked:
    key, limit, most = say.field(node, "number"), say.pick((3, 5, 10)), say.chance(0.8)
    ranked = things(say, node, modifiers=say.chance(0.3))
    text = say.one_of(LIST, f"{'top' if most else 'bottom'} {limit} {ranked} by {say.word(key.attribute)}")
    return text, say.select(*say.identity(node), order=(f.Order(key, most),), limit=limit)


def better_of_two(say: Speaker, node: f.Node) -> Asked:
    key, most, name = say.field(node, "number"), say.chance(0.7), say.pick(say.names(node))
    pair = f"{say.equals(name)} or {say.equals(name)}"
    say.where[:] = [f.AnyOf(tuple((each,) for each in say.where))]
    ways = [f"is {graded(each)[0]}" for each in say.world.adjectives(key.attribute, most)]
    said = say.pick([*ways, f"has the {'higher' if most else 'lower'} {say.word(key.attribute)}"])
    ask = "who" if node.cls in say.world.people else f"which {say.word(node.cls)}"
    return f"{ask} {said}, {pair}", say.select(name, order=(f.Order(key, most),), limit=1)


def in_order(say: Speaker, node: f.Node) -> Asked:
    key, descending = say.field(node, "number", "date"), say.chance(0.5)
    ends = ("high", "low") if descending else ("low", "high")
    if say.world.is_time(key.attribute):
        ends = ("new", "old") if descending else ("old", "new")
    ways = "descending" if descending else "ascending||"
    ways += "|, {0}est first|from {0} to {1}|from {0}est to {1}est"
    sorting = say.one_of("sorted by {}|ordered by {}|in order of {}", say.word(key.attribute))
    text = f"{things(say, node, modifiers=say.chance(0.4))} {sorting} {say.one_of(ways, *ends)}"
    return say.one_of(LIST, text), say.select(*say.identity(node), order=(f.Order(key, descending),))
