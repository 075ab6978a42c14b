"""Carries a person's edits over to a newly generated text, by a three-way merge of lines."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple


class _Change(NamedTuple):
    start: int
    end: int
    """The original's lines that go."""
    lines: list[str]

    def meets(self, other: "_Change") -> bool:
        return self.start < other.end and other.start < self.end


class Merged(NamedTuple):
    text: str
    clashes: list[str]
    """The first line of each generated change that an edit overruled."""


def _paragraphs(lines: Sequence[str]) -> list[tuple[str, ...]]:
    ends = [place + 1 for place, line in enumerate(lines) if not line.strip()]
    return [tuple(lines[start:end]) for start, end in zip([0, *ends], [*ends, len(lines)], strict=True)]


def _changes(old: Sequence[str], new: Sequence[str]) -> Iterator[_Change]:
    """Paragraphs are compared first, since many of their lines are alike."""
    paragraphs = _paragraphs(old), _paragraphs(new)
    ours, theirs = ([0, *accumulate(map(len, side))] for side in paragraphs)
    for tag, a, b, c, d in SequenceMatcher(None, *paragraphs, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        # As many paragraphs as before are the same ones, each changed.
        steps = (
            [(a + n, a + n + 1, c + n, c + n + 1) for n in range(b - a)] if b - a == d - c else [(a, b, c, d)]
        )
        for first, last, start, end in steps:
            offset, lines = ours[first], list(new[theirs[start] : theirs[end]])
            for kind, i, j, k, m in SequenceMatcher(None, old[offset : ours[last]], lines).get_opcodes():
                if kind != "equal":
                    yield _Change(offset + i, offset + j, lines[k:m])


def merge_edits(original: str, edited: str, generated: str) -> Merged:
    """`edited` and `generated` both come from `original`. Where they differ on a line, the edit stands."""
    if edited in (original, generated) or generated == original:
        return Merged(generated if edited == original else edited, [])
    base = original.split("\n")
    edits, clashes = list(_changes(base, edited.split("\n"))), []
    changes = list(edits)
    for change in _changes(base, generated.split("\n")):
        if change in edits:
            continue
        met = list(filter(change.meets, edits))
        if met and any(x.lines for x in (change, *met)):  # two deletions agree
            clashes.append(
                next(filter(None, map(str.strip, (*change.lines, *base[change.start : change.end]))), "")
            )
        else:
            changes.append(change)
    lines: list[str] = []
    done = 0
    for change in sorted(changes, key=lambda change: change[:2]):
        lines += (*base[done : change.start], *change.lines)
        done = max(done, change.end)
    return Merged("\n".join((*lines, *base[done:])), clashes)
