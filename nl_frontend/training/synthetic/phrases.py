"""Noun phrases and predicates, each said and added to a query graph at once."""

import calendar
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, TypeVar

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend import form as f
from nl_frontend.candidates.scene import Hop
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Class
from nl_frontend.training.synthetic.english import Predicate, graded, indefinite, plural
from nl_frontend.training.synthetic.world import World, adjectives

Chosen = TypeVar("Chosen")

_AMOUNTS: dict[f.Operator, str] = {
    ">": "more than {}|over {}|above {}|greater than {}|over {}|higher than {}|more than {}|> {}",
    "<": "less than {}|under {}|below {}|lower than {}|under {}|fewer than {}|< {}",
    ">=": "at least {}|{} or more|no less than {}|{} or above|>= {}",
    "<=": "at most {}|{} or less|no more than {}|up to {}",
    "=": "{}|exactly {}|{}",
}
_TIMES: dict[f.Operator, str] = {
    ">": "after {}|later than {}", "<": "before {}|earlier than {}|prior to {}", ">=": "since {}|{} or later",
    "=": "in {}|in {}|during {}",
}  # fmt: skip


class Unsayable(Exception):
    """The world lacks what the random choices called for."""


@dataclass
class Speaker:
    """Builds one `Select`."""

    world: World
    random: Random
    depth: int = 0
    nodes: list[f.Node] = field(default_factory=list)
    edges: list[f.Edge] = field(default_factory=list)
    where: list[f.Condition] = field(default_factory=list)
    mentioned: set[f.Field] = field(default_factory=set)

    def pick(self, options: Sequence[Chosen]) -> Chosen:
        if not options:
            raise Unsayable
        return self.random.choice(options)

    def say(self, alternatives: str, *fillers: object) -> str:
        return self.pick(alternatives.split("|")).format(*fillers)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def word(self, item: Class | Attribute) -> str:
        return self.pick(self.world.words[item])

    def inner(self, node: f.Node) -> "Speaker":
        if self.depth == 2:
            raise Unsayable
        return Speaker(self.world, self.random, self.depth + 1, [f.Node(node.cls)])

    def select(self, *outputs: f.Expression, **clauses: Any) -> f.Select:
        return f.Select(outputs, tuple(self.nodes), tuple(self.edges), tuple(self.where), **clauses)

    def field(self, node: f.Node, *kinds: str, fits: Callable[[Attribute], object] = bool) -> f.Field:
        attributes = self.world.index.schema.attributes_of[node.cls]
        fitting = [x for x in attributes if x in self.world.words and x.kind in (kinds or x.kind) and fits(x)]
        found = self.pick(
            [y for x in fitting if not x.naming and (y := f.Field(node, x)) not in self.mentioned]
        )
        self.mentioned.add(found)
        return found

    def identity(self, node: f.Node) -> f.Node | f.Field:
        name = self.world.index.schema.name_of(node.cls)
        return f.Field(node, name) if name else node

    def hop(self, node: f.Node, fits: Callable[[Hop], object] = bool) -> Hop:
        taken = [edge.relation for edge in self.edges]
        hops = [
            x for x, said in self.world.phrases.items() if isinstance(x, Hop) and said and x.near == node.cls
        ]
        return self.pick([hop for hop in hops if hop.relation not in taken and fits(hop)])

    def follow(self, node: f.Node, hop: Hop) -> f.Node:
        again = f.Node(hop.far) in self.nodes
        if node.via or (again and not hop.forward):
            raise Unsayable
        self.nodes.append(far := f.Node(hop.far, hop.relation if again else None))
        self.edges.append(f.Edge(node, hop.relation, far) if hop.forward else f.Edge(far, hop.relation, node))
        return far

    def equals(self, left: f.Field, operator: f.Operator = "=") -> str:
        said, stored = self.pick(self.world.values.get(left.attribute, ()))
        self.where.append(f.Comparison(left, operator, Value(0, 0, "text", stored)))
        return said

    def named(self, node: f.Node, bare: bool = False) -> str:
        """One member, by its name or its key."""
        noun, name = self.word(node.cls), self.identity(node)
        if isinstance(name, f.Node):
            key = self.field(node, "text", fits=lambda x: x.unique or x.labels[0].endswith("number"))
            return self.say("{0} {1}|the {0} with {2} {1}", noun, self.equals(key), self.word(key.attribute))
        ways = "{1}" if bare else "{1}|{1}|{1}|{1}|{1}|{0} {1}|the {1} {0}|the {0} {1}|the {0} named {1}"
        return self.say(ways, noun, self.equals(name))

    def noun(self, node: f.Node, many: bool, qualified: float = 0.3) -> str:
        """The class or a subclass, perhaps after a value."""
        noun = self.word(node.cls)
        attributes = self.world.index.schema.attributes_of[node.cls]
        if (kinds := [x for x in attributes if x.iri == RDF_TYPE and x in self.world.values]) and self.chance(
            qualified
        ):
            noun = self.equals(f.Field(node, kinds[0]))
        before = [x for x in attributes if "{} *" in self.world.phrases.get(x, ()) and x in self.world.words]
        if before and self.chance(qualified):
            noun = f"{self.equals(self.field(node, fits=before.__contains__))} {noun}"
        return plural(noun) if many else noun

    def things(
        self, node: f.Node, many: bool = True, modifiers: int | None = None, qualified: float = 0.25
    ) -> str:
        text = self.noun(node, many, qualified)
        for place in range(self.pick((0, 1, 1, 1, 2)) if modifiers is None else modifiers):
            relative = "who" if node.cls in self.world.people else self.say("that|that|which")
            modifier = self.predicate(node).modifier(self.random, many, relative)
            text += f" {self.say('and|') if place else ''} {modifier}"
        return text

    def predicate(self, node: f.Node) -> Predicate:
        ways = (
            self._value,
            self._amount,
            self._flag,
            self._comparison,
            self._related,
            self._distant,
            self._odd,
        )
        for _ in range(8):
            before = [len(self.nodes), len(self.edges), len(self.where)]
            try:
                return self.random.choices(ways, (5, 7, 2, 1, 8, 3, 0.7))[0](node)
            except Unsayable:
                del self.nodes[before[0] :], self.edges[before[1] :], self.where[before[2] :]
        raise Unsayable

    def phrases(self, attribute: Attribute) -> list[str]:
        return [phrase for phrase in self.world.phrases.get(attribute, ()) if phrase != "{} *"]

    def _value(self, node: f.Node) -> Predicate:
        left = self.field(node, "text")
        negated = self.chance(0.12)
        if negated and left.attribute.many:
            inner = self.inner(node)
            said = inner.equals(f.Field(inner.nodes[0], left.attribute))
            self.where.append(f.Among(node, inner.select(inner.nodes[0]), negated=True))
        else:
            said = self.equals(left, "!=" if negated else "=")
        if not negated and self.chance(0.1):
            said += f" or {self.equals(left)}"
            self.where[-2:] = [f.AnyOf(tuple((each,) for each in self.where[-2:]))]
        word = self.word(left.attribute)
        labelled = [f"have {word} {{}}", f"have {{}} {word}", f"have {indefinite(word)} of {{}}", "have {}"]
        return Predicate.of(self.pick([*self.phrases(left.attribute) * 4, *labelled]), said, negated)

    def constant(self, attribute: Attribute | None) -> tuple[str, Value]:
        random = self.random
        if attribute and attribute.kind == "time":
            clock = f"{random.randint(6, 20):02}:{self.say('00|30')}"
            return clock, Value(0, 0, "time", f"{clock}:00")
        if attribute and attribute.kind == "date":
            year, month, day = random.randint(1990, 2026), random.randint(1, 12), random.randint(1, 28)
            name, iso = calendar.month_name[month], f"{year}-{month:02}-{day:02}"
            ways = [(f"{year}", iso[:4])] * 3 + [
                (f"{name} {year}", iso[:7]),
                (iso, iso),
                (f"{day} {name} {year}", iso),
            ]
            said, text = self.pick(ways)
            return said, Value(0, 0, "date", text)
        low, high = self.world.ranges[attribute] if attribute else (1, 12)
        number = random.randint(low, high)
        number = number if low > 1400 and high < 2100 else round(number, min(0, 2 - len(str(number))))
        return str(number), Value(0, 0, "number", str(number))

    def bound(self, left: f.Expression, attribute: Attribute | None) -> tuple[str, f.Condition]:
        """Such as "over 5" or "before 2020"."""
        said, value = self.constant(attribute)
        if self.chance(0.1):
            ends = sorted([(said, value), self.constant(attribute)], key=lambda x: x[1].text.zfill(12))
            text = self.say("between {} and {}|between {} and {}|from {} to {}", ends[0][0], ends[1][0])
            return text, f.Between(left, ends[0][1], ends[1][1])
        ways = _TIMES if attribute and self.is_time(attribute) else _AMOUNTS
        operator = self.pick([*ways, ">", ">", "<"] + ["="] * 3 * (ways is _TIMES))
        if ways is _TIMES and operator == "=" and len(value.text) > 7:
            return f"{'at' if value.kind == 'time' else 'on'} {said}", f.Comparison(left, operator, value)
        return self.say(ways[operator], said), f.Comparison(left, operator, value)

    def is_time(self, attribute: Attribute) -> bool:
        low, high = self.world.ranges.get(attribute, (0, 0))
        return attribute.kind in ("date", "time") or (low > 1400 and high < 2100)

    def _amount(self, node: f.Node) -> Predicate:
        left = self.field(node, "number", "date", "time")
        said, condition = self.bound(left, left.attribute)
        self.where.append(condition)
        word = self.word(left.attribute)
        labelled = [f"have {word} {{}}", f"have {indefinite(word)} {self.say('of|')} {{}}"]
        if self.is_time(left.attribute) and self.world.words.get(node.cls) and word in ("date", "year"):
            labelled += ["be {}"] * 3
        return Predicate.of(self.pick([*self.phrases(left.attribute), *labelled]), said)

    def _flag(self, node: f.Node) -> Predicate:
        left, negated = self.field(node, "boolean"), self.chance(0.35)
        self.where.append(f.Comparison(left, "=", Value(0, 0, "boolean", str(not negated).lower())))
        word = self.word(left.attribute)
        return Predicate.of(self.pick(self.phrases(left.attribute) or [f"have {word}"]), negated=negated)

    def _comparison(self, node: f.Node) -> Predicate:
        left, inner, more = self.field(node, "number"), self.inner(node), self.chance(0.6)
        other, word = f.Field(inner.nodes[0], left.attribute), self.word(left.attribute)
        right: Value | f.Select
        if self.chance(0.3):
            said, right = self.say("average|the average"), inner.select(f.Aggregate("avg", other))
        elif self.chance(0.5) and adjectives(left.attribute):
            said, right = self.constant(left.attribute)
        else:
            said, right = inner.named(other.node), inner.select(f.Aggregate("max" if more else "min", other))
        self.where.append(f.Comparison(left, ">" if more else "<", right))
        if grades := [pair[not more] for pair in adjectives(left.attribute) if pair[not more] != "-"]:
            return Predicate("be", f"{graded(self.pick(grades))[0]} than {said}")
        return Predicate(
            "have", f"{self.say('a higher|more|a greater' if more else 'a lower|less')} {word} than {said}"
        )

    def _odd(self, node: f.Node) -> Predicate:
        if self.chance(0.5):
            left = self.field(node)
            self.where.append(f.Missing(left))
            return Predicate(
                "have", self.say("no {}|no {} recorded|a missing {}|an unknown {}", self.word(left.attribute))
            )
        name = self.identity(node)
        if isinstance(name, f.Node):
            raise Unsayable
        words = self.pick(self.world.values.get(name.attribute, ()))[0].split()
        ways: list[tuple[f.Operator, str, str]] = [
            ("starts", "starting with|beginning with|that starts with", words[0][: self.pick((1, 1, 3))]),
            ("ends", "ending with|that ends in", words[-1][-3:]),
            ("contains", "containing|that contains|including", self.pick(words)),
        ]
        operator, verbs, text = self.pick(ways)
        self.where.append(f.Comparison(name, operator, Value(0, 0, "text", text)))
        return Predicate(
            "have", f"a {self.word(name.attribute)} {self.say(verbs)} {self.say('''{}|'{}' ''', text)}"
        )

    def extreme(self, node: f.Node, noun: str) -> tuple[str, f.Order]:
        """Such as "the longest book", without the article."""
        left, most = self.field(node, "number", "date"), self.chance(0.65)
        grades = [graded(pair[not most])[1] for pair in adjectives(left.attribute) if pair[not most] != "-"]
        word, order = self.word(left.attribute), f.Order(left, most)
        if self.is_time(left.attribute):
            dates = [x for x in self.world.index.schema.attributes_of[node.cls] if self.is_time(x)]
            if "birth" in word:
                return f"{'youngest' if most else 'oldest'} {noun}", order
            grade = self.say("latest|most recent|newest|last" if most else "earliest|first|oldest")
            return (f"{grade} {noun}" if len(dates) == 1 else f"{noun} with the {grade} {word}"), order
        if grades and self.chance(0.7):
            return f"{self.pick(grades)} {noun}", order
        grade = self.say("highest|largest|greatest|most|biggest" if most else "lowest|smallest|least")
        return self.say("{0} with the {1} {2}|{0} that has the {1} {2}", noun, grade, word), order

    def the_extreme(self, node: f.Node) -> str:
        inner = self.inner(node)
        said, order = inner.extreme(
            inner.nodes[0], inner.things(inner.nodes[0], False, self.chance(0.15), 0.1)
        )
        self.where.append(f.Among(node, inner.select(inner.nodes[0], order=(order,), limit=1)))
        return f"the {said}"

    def _some(self, node: f.Node) -> str:
        if self.chance(0.62):
            return self.named(node)
        if self.chance(0.2):
            return self.the_extreme(node)
        if node.via:
            inner = self.inner(node)
            said = inner.things(inner.nodes[0], True, 1)
            self.where.append(f.Among(node, inner.select(inner.nodes[0])))
            return said
        said = self.things(node, many := self.chance(0.5), self.chance(0.7), 0.4)
        return said if many else indefinite(said)

    def _related(self, node: f.Node) -> Predicate:
        hop = self.hop(node)
        phrase, negated = self.pick(self.world.phrases[hop]), self.chance(0.17)
        to_many = hop.relation.many or not hop.forward
        if hop.near == hop.far and not hop.forward:
            inner = self.inner(node)
            near = inner.follow(inner.nodes[0], Hop(hop.relation))
            said = self.say("anyone|others") if negated else inner.named(inner.nodes[0])
            self.where.append(f.Among(node, inner.select(near), negated))
            return Predicate.of(phrase, said, negated)
        speaker = self.inner(node) if negated or (to_many and self.chance(0.12)) else self
        near = node if speaker is self else speaker.nodes[0]
        far = speaker.follow(near, hop)
        clauses: dict[str, Any] = {}
        if negated and self.chance(0.5):
            things = speaker.noun(far, True, 0.2)
            said = self.say("any {}|no {}|{}", things)
        elif speaker is not self and not negated and self.chance(0.6):
            bound, condition = self.bound(f.Aggregate("count", far, True), None)
            said, clauses = (
                f"{bound} {speaker.noun(far, True, 0.1)}",
                {"having": (condition,), "groups": (near,)},
            )
        elif speaker is not self and not negated:
            said = f"{self.say('both|')} {self.named(self.follow(node, hop), True)} and {speaker.named(far, True)}"
        else:
            said = speaker._some(far)
        if speaker is not self:
            self.where.append(f.Among(node, speaker.select(near, **clauses), negated))
        elif (back := self.world.phrases.get(Hop(hop.relation, not hop.forward))) and self.chance(0.3):
            if len(said.split()) < 4 and not said.endswith("s"):
                return Predicate.of(self.pick(back))._replace(subject=said)
        return Predicate.of(phrase, said, negated and not said.startswith("no "))

    def _distant(self, node: f.Node) -> Predicate:
        """A condition on a class that goes unnamed, one to three hops away."""
        negated = self.chance(0.12)
        speaker = self.inner(node) if negated else self
        far = near = speaker.nodes[0] if negated else node
        for _ in range(self.pick((1, 1, 2, 2, 3))):
            far = speaker.follow(far, speaker.hop(far, lambda hop: f.Node(hop.far) not in speaker.nodes))
        if self.chance(0.55):
            said = speaker.named(far)
            found = Predicate.of(
                self.say("have {{}}|be in {{}}|be for {{}}|be with {{}}|involve {{}}|be at {{}}"), said
            )
        else:
            found = self.pick((speaker._value, speaker._value, speaker._amount))(far)
        if negated and found.negated:
            raise Unsayable
        if negated:
            self.where.append(f.Among(node, speaker.select(near), negated=True))
        return found._replace(negated=negated or found.negated)
