"""A question of a random kind."""

from contextlib import suppress
from random import Random

from nl_frontend.form import Node
from nl_frontend.training.synthetic import business, figures, listings, whether
from nl_frontend.training.synthetic.speaker import Asked, Speaker, Unsayable
from nl_frontend.training.synthetic.world import World

_MOST_WORDS = 28
"""But for an extract, which is long by its nature."""
_TRIES = 6
"""For each kind, so that those which often fail are not rare."""
_KINDS = {
    listings.members: 23,
    listings.fact: 12,
    listings.related_fact: 4,
    listings.stored_count: 3,
    listings.whereabouts: 1.5,
    listings.report: 7,
    listings.extract: 7,
    listings.best_of_each: 3,
    listings.distinct_values: 1.5,
    listings.best: 8,
    listings.top: 0.7,
    listings.better_of_two: 0.5,
    listings.in_order: 2,
    figures.count: 11,
    figures.aggregate: 6,
    figures.calculation: 2.5,
    figures.grouped: 11,
    figures.best_group: 4,
    figures.large_groups: 2,
    business.share: 7,
    business.ratio: 2.5,
    business.average_count: 1.5,
    business.totals: 5,
    business.leaders: 6,
    business.total_of_one: 2,
    whether.of_two: 3,
    whether.of_any: 4,
    whether.of_one: 8,
    whether.of_a_figure: 1,
    whether.of_all: 0.7,
}


def question(world: World, random: Random) -> Asked:
    while True:
        kind = random.choices(list(_KINDS), list(_KINDS.values()))[0]
        for _ in range(_TRIES):
            node = Node(random.choice(world.index.schema.classes))
            with suppress(Unsayable):
                text, form = kind(Speaker(world, random, nodes=[node]), node)
                if len(words := text.split()) <= _MOST_WORDS or kind is listings.extract:
                    return " ".join(words).replace(" ,", ","), form
