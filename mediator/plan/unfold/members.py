"""Which rules make members of which classes, by a stated type or by a property's domain or range."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from mediator.mapping.model import Among, Condition, End, LogicalTable, Rule, Shared, TermSource
from mediator.mapping.ontology import Role
from mediator.plan.recipes import Recipe, may_be_same
from mediator.plan.unfold.graph import UNNAMED_CLASS, VirtualGraph
from mediator.plan.unfold.mapped import instantiate
from mediator.terms.term import Term
from mediator.terms.vocabulary import RDF_TYPE

ENDS: tuple[End, End] = ("subject", "object")
Fits: TypeAlias = Callable[[frozenset[str]], bool]
"""A test of a class together with its superclasses."""


def narrowed(
    rule: Rule | None,
    position: Literal["predicate", "object", "graph"],
    test: Callable[[str], bool],
    known: Iterable[str],
) -> Rule | None:
    """The rule where its IRI passes the test, which treats all but the `known` IRIs alike."""
    if rule is None:
        return None
    if isinstance(source := getattr(rule, position), Term):
        return rule if test(source.text) else None
    wanted = not test(UNNAMED_CLASS)
    if iris := tuple(sorted(name for name in known if test(name) == wanted)):
        return replace(rule, limits=(*rule.limits, Among(position, iris, wanted)))
    return None if wanted else rule


def typing(rule: Rule) -> Rule | None:
    return narrowed(rule, "predicate", RDF_TYPE.__eq__, [RDF_TYPE])


class Maker(NamedTuple):
    """The terms at one end of a rule."""

    rule: Rule
    end: End

    @property
    def place(self) -> tuple[LogicalTable, TermSource]:
        parent = self.rule.parent if self.end == "object" else None
        return (parent or self.rule).table, getattr(self.rule, self.end)

    @property
    def conditions(self) -> frozenset[Condition]:
        """Those on the table of `place`."""
        parent = self.rule.parent if self.end == "object" else None
        return frozenset((parent or self.rule).conditions)

    @property
    def takes_every_row(self) -> bool:
        """Whether only `conditions` keep a row from giving its term."""
        rule = self.rule
        others = (rule.predicate, rule.object, rule.graph or rule.predicate)
        is_plain = self.end == "subject" and not (rule.parent or rule.limits)
        return is_plain and all(isinstance(x, Term) for x in others)


class Members:
    """The resources that some rules put in a class that fits, under each of their IRIs."""

    def __init__(
        self,
        graph: VirtualGraph,
        rules: Iterable[Rule],
        aliases: Collection[Rule],
        fits: Fits,
        named: set[str],
    ) -> None:
        """`named` are the classes outside the ontology that `fits` tells apart."""
        self._graph = graph
        makers = self._all = dict.fromkeys(self._makers(rules, fits, named))
        self._whole: dict[object, list[Maker]] = defaultdict(list)
        for maker in makers:
            if maker.takes_every_row:
                self._whole[maker.place].append(maker)
        self._by_form: dict[object, tuple[Recipe, list[Maker]]] = {}
        self._add(x for x in makers if next(self._covering(x), x) is x)
        for first, second in (ENDS[::-1], ENDS) if aliases else ():  # to the canonical IRI, and from it
            self._add(
                [
                    Maker(replace(alias, limits=(Shared(first, *maker, wanted=True),)), second)
                    for alias in aliases
                    for maker in self.meeting(Maker(alias, first))
                ]
            )

    def _makers(self, rules: Iterable[Rule], fits: Fits, named: set[str]) -> Iterator[Maker]:
        ontology = self._graph.ontology
        implying = {
            end: {x for x in ontology.properties if fits(ontology.superclasses(Role(x, end == "object")))}
            for end in ENDS
        }
        classes = ontology.classes | named
        for rule in rules:
            if typed := narrowed(typing(rule), "object", lambda x: fits(ontology.superclasses(x)), classes):
                yield Maker(typed, "subject")
            for end, properties in implying.items():
                if found := narrowed(rule, "predicate", properties.__contains__, properties):
                    yield Maker(found, end)

    def _add(self, makers: Iterable[Maker]) -> None:
        for maker in makers:
            recipe = _recipe_of(maker, self._graph)
            self._by_form.setdefault((recipe.kind, recipe.skeleton), (recipe, []))[1].append(maker)

    def _covering(self, maker: Maker) -> Iterator[Maker]:
        return (x for x in self._whole.get(maker.place, ()) if x.conditions <= maker.conditions)

    def cover_row(self, maker: Maker) -> bool:
        """Whether each row that makes one of the terms also states its class."""
        return any(True for _ in self._covering(maker))

    def cover(self, maker: Maker) -> bool:
        """Whether all the terms are members, whatever the data."""
        return maker in self._all or self.cover_row(maker)

    def meeting(self, maker: Maker) -> list[Maker]:
        """Those that may make one of the terms."""
        own = _recipe_of(maker, self._graph)
        return [x for recipe, makers in self._by_form.values() if may_be_same(own, recipe) for x in makers]


def _recipe_of(maker: Maker, graph: VirtualGraph) -> Recipe:
    recipe: Recipe = getattr(instantiate(replace(maker.rule, limits=()), graph.schema), maker.end)
    return recipe
