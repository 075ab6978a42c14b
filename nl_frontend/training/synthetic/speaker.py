"""Says nouns, names and bounds, and adds what each means to a query graph as it goes."""

import calendar
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from random import Random
from typing import Any, TypeAlias, TypeVar

from mediator.terms.vocabulary import RDF_TYPE
from nl_frontend import form as f
from nl_frontend.candidates.scene import Hop
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Class
from nl_frontend.training.synthetic.english import graded, plural
from nl_frontend.training.synthetic.world import PLACE, World

Chosen = TypeVar("Chosen")
Asked: TypeAlias = tuple[str, f.Form]

LIST = "list {0}|show {0}|show me the {0}|{0}|{0}|list all {0}|find the {0}|what are the {0}|give me all {0}"
LIST += "|name the {0}|return all the {0}|what {0} are there|give me {0}"
WHAT = "what is the {0}|what is the {0}|{0}|show the {0}|give me the {0}|tell me the {0}|what's the {0}"

_AMOUNTS: dict[f.Operator, str] = {
    ">": "more than {}|over {}|above {}|greater than {}|over {}|higher than {}|more than {}|> {}",
    "<": "less than {}|under {}|below {}|lower than {}|under {}|fewer than {}|< {}",
    ">=": "at least {}|at least {}|{} or more|no less than {}|{} or above|>= {}",
    "<=": "at most {}|at most {}|{} or less|no more than {}|up to {}",
    "=": "{}|exactly {}|{}",
}
_TIMES: dict[f.Operator, str] = {
    ">": "after {}|after {}|later than {}",
    "<": "before {}|before {}|earlier than {}|prior to {}",
    ">=": "since {}|in {} or later|in or after {}",
    "<=": "in {} or earlier|no later than {}",
    "=": "in {}|in {}|in {}|during {}",
}
_LIFE = re.compile(r"birth|\b(born|dob|age)\b")


class Unsayable(Exception):
    """The world lacks what the random choices called for."""


def _lately() -> list[tuple[str, str]]:
    today = date.today()
    months = ("this month", f"{today:%Y-%m}"), ("last month", f"{today - timedelta(today.day):%Y-%m}")
    return [("this year", str(today.year)), ("last year", str(today.year - 1)), *months]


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

    def one_of(self, alternatives: str, *fillers: object) -> str:
        return self.pick(alternatives.split("|")).format(*fillers)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def word(self, item: Class | Attribute) -> str:
        return self.pick(self.world.words[item])

    def phrases(self, attribute: Attribute) -> list[str]:
        return [phrase for phrase in self.world.phrases.get(attribute, ()) if phrase != "{} *"]

    def inner(self, node: f.Node) -> tuple["Speaker", f.Node]:
        """For a query within this one, about the node's class."""
        if self.depth == 2:
            raise Unsayable
        return Speaker(self.world, self.random, self.depth + 1, [f.Node(node.cls)]), f.Node(node.cls)

    def select(self, *outputs: f.Expression, **clauses: Any) -> f.Select:
        return f.Select(outputs, tuple(self.nodes), tuple(self.edges), tuple(self.where), **clauses)

    def field(self, node: f.Node, *kinds: str, fits: Callable[[Attribute], object] = bool) -> f.Field:
        attributes = self.world.index.schema.attributes_of[node.cls]
        fitting = (x for x in attributes if x in self.world.words and fits(x))
        fitting = (x for x in fitting if not kinds or self.world.kind(x) in kinds)
        fields = (f.Field(node, attribute) for attribute in fitting if not attribute.naming)
        self.mentioned.add(found := self.pick([each for each in fields if each not in self.mentioned]))
        return found

    def names(self, node: f.Node) -> list[f.Field]:
        return [f.Field(node, x) for x in self.world.index.schema.attributes_of[node.cls] if x.naming]

    def identity(self, node: f.Node) -> list[f.Node | f.Field]:
        """What to show when the members themselves are asked for."""
        return [*self.names(node)] or [node]

    def hop(self, node: f.Node, fits: Callable[[Hop], object] = bool) -> Hop:
        taken = [edge.relation for edge in self.edges]
        hops = (hop for hop, phrases in self.world.phrases.items() if isinstance(hop, Hop) and phrases)
        return self.pick([x for x in hops if x.near == node.cls and x.relation not in taken and fits(x)])

    def follow(self, node: f.Node, hop: Hop) -> f.Node:
        again = f.Node(hop.far) in self.nodes
        if node.via or (again and not hop.forward):
            raise Unsayable
        self.nodes.append(far := f.Node(hop.far, hop.relation if again else None))
        self.edges.append(f.Edge(node, hop.relation, far) if hop.forward else f.Edge(far, hop.relation, node))
        return far

    def wander(self, node: f.Node, *lengths: int, fits: Callable[[Hop], object] = bool) -> f.Node:
        """Goes some hops without saying so, so only by a shortest path and where a relation has no rival."""
        nearer = {node.cls}
        for _ in range(self.pick(lengths)):
            trodden = [
                Hop(edge.relation, edge.subject == node)
                for edge in self.edges
                if node in (edge.subject, edge.object) and not edge.object.via
            ]
            if (trodden := [x for x in trodden if x.far not in nearer and fits(x)]) and self.chance(0.6):
                node = f.Node((hop := self.pick(trodden)).far)
            else:
                hop = self.hop(
                    node, lambda x: x.far not in nearer and f.Node(x.far) not in self.nodes and fits(x)
                )
                node = self.follow(node, hop)
            if self.world.has_rival(hop.relation):
                raise Unsayable
            relations = [x for cls in nearer for x in self.world.index.schema.relations_of[cls]]
            nearer.update(end for relation in relations for end in (relation.subject, relation.object))
        return node

    def equals(self, left: f.Field, operator: f.Operator = "=") -> str:
        said, stored = self.pick(self.world.values.get(left.attribute, ()))
        self.where.append(f.Comparison(left, operator, Value(0, 0, "text", stored)))
        words = [word for word in said.split() if len(word) > 3 and left.attribute.naming]
        return self.pick(words) if words and self.chance(0.08) else said

    def state(self, left: f.Field, holds: bool) -> None:
        """That a flag is set or a date has come, or not."""
        if flag := self.world.flags.get(left.attribute):
            self.where.append(f.Comparison(left, "=", Value(0, 0, left.attribute.kind, flag[holds])))
        else:
            self.where.append(f.Missing(left, negated=holds))

    def check_nearest(self, node: f.Node) -> None:
        """The last value was said without its class, so the node must not have it too."""
        right = getattr(self.where[-1], "right", None)
        own = (self.world.values.get(each, ()) for each in self.world.index.schema.attributes_of[node.cls])
        if isinstance(right, Value) and any(right.text == text for values in own for _, text in values):
            raise Unsayable

    def named(self, node: f.Node, bare: bool = False) -> str:
        """One member, by its name or its key."""
        noun = self.word(node.cls)
        if not (names := self.names(node)):
            key = self.field(node, "text", fits=lambda x: x.unique or x.labels[0].endswith("number"))
            ways = "{0} {1}|the {0} with {2} {1}"
            return self.one_of(ways, noun, self.equals(key), self.word(key.attribute))
        ways = "{1}" if bare else "{1}|" * 7 + "{0} {1}|the {1} {0}|the {0} {1}|the {0} named {1}"
        ways += "|the {0} of {1}" * bool(PLACE.search(noun) and not bare)
        return self.one_of(ways, noun, " ".join(map(self.equals, names)))

    def noun(self, node: f.Node, many: bool, qualified: float = 0.3) -> str:
        """The class or a subclass, perhaps after a value or a neighbour's name, or a value in its place."""
        noun = self.word(node.cls)
        attributes = self.world.index.schema.attributes_of[node.cls]
        kinds = [each for each in attributes if each.iri == RDF_TYPE and each in self.world.values]
        if kinds and self.chance(qualified):
            noun = self.equals(f.Field(node, kinds[0]))
        before = [x for x in attributes if "{} *" in self.world.phrases.get(x, ()) and x in self.world.words]
        if before and self.chance(qualified):
            value = self.equals(self.field(node, fits=before.__contains__))
            noun = value if noun in self.world.words[node.cls] and self.chance(0.15) else f"{value} {noun}"
        elif self.chance(qualified / 5) and not node.via:
            far = self.wander(node, 1, fits=lambda hop: hop.far not in self.world.people)
            noun = f"{self.equals(self.pick(self.names(far)))} {noun}"
            self.check_nearest(node)
        if any(map(self._epithets, attributes)) and self.chance(0.8 * qualified):
            left = self.field(node, fits=self._epithets)
            word, holds = self.pick(self._epithets(left.attribute))
            negated = holds and self.chance(0.15)
            self.state(left, holds != negated)
            noun = f"{self.one_of('not |non-') * negated}{word} {noun}"
        return plural(noun) if many else noun

    def _epithets(self, attribute: Attribute) -> list[tuple[str, bool]]:
        states = self.world.states.get(attribute, ())
        return [(x[3:], holds) for x, holds in states if x.startswith("be ") and " " not in x[3:]]

    def constant(self, attribute: Attribute | None) -> tuple[str, Value]:
        random = self.random
        if attribute and attribute.kind == "time":
            clock = f"{random.randint(6, 20):02}:{self.one_of('00|30')}"
            return clock, Value(0, 0, "time", f"{clock}:00")
        if attribute and attribute.kind == "date":
            year, month, day = random.randint(1990, 2026), random.randint(1, 12), random.randint(1, 28)
            name, iso = calendar.month_name[month], f"{year}-{month:02}-{day:02}"
            days = [(iso, iso), (f"{day} {name} {year}", iso)]
            years = [(iso[:4], iso[:4])] * 4 + [self.pick(_lately())] * 2
            said, text = self.pick([*years, (f"{name} {year}", iso[:7]), *days])
            return said, Value(0, 0, "date", text)
        number = (
            random.randint(*self.world.ranges[attribute]) if attribute else self.pick((1, 1, 2, 2, 3, 5, 10))
        )
        if not (attribute and self.world.is_time(attribute)):
            number = round(number, min(0, 2 - len(str(number))))
        words = {1: "one", 2: "two", 3: "three", 5: "five"} if self.chance(0.5) else {}
        return words.get(number, str(number)), Value(0, 0, "number", str(number))

    def bound(self, left: f.Expression, attribute: Attribute | None) -> tuple[str, f.Condition]:
        """Such as "over 5" or "before 2020"."""
        said, value = self.constant(attribute)
        if self.chance(0.1):
            low, high = sorted([(said, value), self.constant(attribute)], key=lambda x: x[1].text.zfill(12))
            text = self.one_of("between {} and {}|between {} and {}|from {} to {}", low[0], high[0])
            return text, f.Between(left, low[1], high[1])
        ways = _TIMES if attribute and self.world.is_time(attribute) else _AMOUNTS
        operator = self.pick([*ways, ">", ">", "<", *list(ways)[-1:] * (4 if ways is _TIMES else 1)])
        if ways is _TIMES and operator == "=" and len(value.text) > 7:
            return f"{'at' if value.kind == 'time' else 'on'} {said}", f.Comparison(left, operator, value)
        text = self.one_of(ways[operator], said)
        text = re.sub("^(in|during) (?=last|this)", "", text)
        return text, f.Comparison(left, operator, value)

    def extreme(self, node: f.Node, noun: str) -> tuple[str, f.Order]:
        """Such as "the longest book", without the article."""
        left, most = self.field(node, "number", "date"), self.chance(0.6)
        word, order = self.word(left.attribute), f.Order(left, most)
        if self.world.is_time(left.attribute):
            if _LIFE.search(word):
                return f"{'youngest' if most else 'oldest'} {noun}", order
            attributes = self.world.index.schema.attributes_of[node.cls]
            early = "earliest|first" + "|oldest" * (not any(_LIFE.search(x.labels[0]) for x in attributes))
            grade = self.one_of("latest|most recent|newest|newest|last" if most else early)
            alone = sum(map(self.world.is_time, attributes)) == 1
            alone |= left.attribute == self.world.main_date(node.cls)
            return (f"{grade} {noun}" if alone else f"{noun} with the {grade} {word}"), order
        if (adjectives := self.world.adjectives(left.attribute, most)) and self.chance(0.7):
            return f"{graded(self.pick(adjectives))[1]} {noun}", order
        grade = self.one_of("highest|largest|greatest|most|biggest" if most else "lowest|smallest|least")
        return self.one_of("{0} with the {1} {2}|{0} that has the {1} {2}", noun, grade, word), order
