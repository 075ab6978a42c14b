"""What the other candidates of two entities say."""

import numpy as np

from mediator.modeling.align.arrays import Features, Floats, Indices, Pairs

_PASSES = 20
_HOPELESS = -10.0


def crowding(scores: Floats, pairs: Pairs) -> Floats:
    """What each pair's log-odds lose if an entity can have only one partner, by belief propagation."""
    odds = np.exp(np.clip(scores, -20, 20), dtype=np.float64)
    on_the_right: Floats = np.ones(len(odds))
    for _ in range(_PASSES):
        on_the_left = 1 + _others(odds / on_the_right, pairs.left)
        on_the_right = 1 + _others(odds / on_the_left, pairs.right)
    return np.log(on_the_left * on_the_right)


def rivalry(scores: Floats, pairs: Pairs, edits: Indices) -> Features:
    leads = np.stack([scores - _best_other(scores, side) for side in pairs])
    worse, better = np.clip(leads.min(axis=0), -3, 2), np.clip(leads.max(axis=0), -3, 2)
    is_first = np.clip(worse, 0, 1)
    # If other first choices differ by the same words, the difference is one of style.
    precedents, attempts = _others(is_first, edits), _others(np.ones(len(edits)), edits)
    return {
        "crowding": -crowding(scores, pairs),
        "lead, worse side": worse / 2,
        "lead, better side": better / 2,
        "first choice": is_first,
        "usual difference": (edits > 0) * precedents / (1 + 0.9 * precedents + 0.1 * attempts),
    }


def _others(values: Floats, groups: Indices) -> Floats:
    """For each value, the sum of the others in its group."""
    return np.maximum(np.bincount(groups, values)[groups] - values, 0)


def _best_other(scores: Floats, groups: Indices) -> Floats:
    order = np.lexsort((-scores, groups))
    leads = np.diff(groups[order], prepend=-1) != 0
    follows = np.roll(leads, 1) & ~leads
    first, second = np.full((2, groups.max() + 1), _HOPELESS)
    first[groups[order[leads]]], second[groups[order[follows]]] = scores[order[leads]], scores[order[follows]]
    others: Floats = np.where(scores < first[groups], first[groups], second[groups])
    return others
