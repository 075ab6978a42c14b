"""A question of a random kind."""

from contextlib import suppress
from random import Random

from nl_frontend.form import Node
from nl_frontend.training.synthetic import figures, listings, whether
from nl_frontend.training.synthetic.speaker import Asked, Speaker, Unsayable
from nl_frontend.training.synthetic.world import World

_MOST_WORDS = 28
_TRIES = 6
"""For each kind, so that those which often fail are not rare."""
_KINDS = {
    listings.members: 21,
    listings.fact: 12,
    listings.related_fact: 4,
    listings.stored_count: 3,
    listings.whereabouts: 1.5,
    listings.report: 9,
    listings.distinct_values: 1.5,
    listings.best: 8,
    listings.top: 0.7,
    listings.better_of_two: 0.5,
    listings.in_order: 2,
    figures.count: 11,
    figures.aggregate: 6,
    figures.calculation: 1.5,
    figures.grouped: 7,
    figures.best_group: 4,
    figures.large_groups: 2,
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
                if len(words := text.split()) <= _MOST_WORDS:
                    return " ".join(words).replace(" ,", ","), form
