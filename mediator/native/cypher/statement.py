"""What the clauses of one statement share: its names, its parameters, and the assumptions that it checks."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum
from itertools import count
from typing import Any, NamedTuple

from mediator.native.cypher import stored as t
from mediator.native.cypher.patterns import OWN_VARIABLE, quote
from mediator.native.cypher.tables import Index, Property
from mediator.native.query import UnsupportedError
from mediator.plan.catalogue import ROW
from mediator.plan.parameters import Fixed, LateObservationError, observe

_SURPRISE = re.compile(r'"unexpected ([0-9]+): ([^"]*)"')


@dataclass(frozen=True, slots=True)
class Manner:
    """The ways of writing a plan. All give the same rows, or fail before the first and say why."""

    hopeful: bool = True
    """Whether properties are taken to have their sampled types, which is checked value by value."""
    by_value: bool = True
    """Whether constants are looked for as stored values, which indexes know, rather than as texts."""
    collected: bool = True
    """Whether rows travel in lists, which is many times quicker and costs the server memory."""


class Cause(Enum):
    UNSAMPLED_TYPE = "a value of a type that the sample lacks"
    LIST_IN_KEY = "a list in a key"
    TYPE_IN_KEY = "a value of a new type in a composite key"
    ODD_SPELLING = "a number or time that Cypher can't parse exactly"


class Surprise(NamedTuple):
    cause: Cause
    stored: Property


class Parameter(NamedTuple):
    fixed: Fixed
    convert: Callable[..., Any] | None
    extras: tuple[Hashable, ...]


def probes(index: Index, *, strict: bool) -> list[str]:
    """Each finds a `v` if the index holds what its description rules out.

    An index keeps the values of a type together, with lists first and numbers last, so its ends tell all.
    """
    first, *rest = (f"x.{quote(name)}" for name in index.properties)
    earlier = {f"x.{quote(name)}": parameter for name, parameter in index.within}
    tests = [*map(" = ".join, earlier.items()), *(f"{other} IS NOT NULL" for other in rest)]
    start = f"{index.element.matching('x')} WHERE {''.join(f'{test} AND ' for test in tests)}{first}"

    def end(way: str, test: str) -> str:
        order = ", ".join(key + way for key in (*earlier, "v"))
        return f"{start} IS NOT NULL WITH {first} AS v ORDER BY {order} LIMIT 1 WHERE {test}"

    foreign = "v IS :: LIST<ANY>" if index.types == t.SCALARS else f"NOT v IS :: {t.spelt(index.types)}"
    found = [end("", foreign)]
    if index.types not in (t.SCALARS, t.NUMBERS):
        found.append(end(" DESC", foreign))
    if strict and index.types == t.NUMBERS:
        found.append(end(" DESC", "v <> v"))
        found.append(f"{start} = toFloat('-0.0') WITH {first} AS v LIMIT 1 WHERE toString(v) = '-0.0'")
    return found


def find_surprise(message: str, surprises: tuple[Surprise, ...]) -> Surprise | None:
    """The one that a server's error tells of."""
    found = _SURPRISE.search(message)
    return surprises[int(found[1])] if found and int(found[1]) < len(surprises) else None


class Statement:
    def __init__(self, manner: Manner, *, choosy: bool = False) -> None:
        """If `choosy`, a join that the local engine would do much quicker is unsupported."""
        self.manner = manner
        self.choosy = choosy
        self.parameters: dict[Parameter, str] = {}
        self.guards: dict[Index, bool] = {}
        """Whether each must be regular, too."""
        self.surprises: dict[Surprise, int] = {}
        self._numbers = count()
        self._verbatim: list[str] = []

    def variable(self, letter: str = "v") -> str:
        return f"{letter}{next(self._numbers)}"

    def bind(self, fixed: Fixed, convert: Callable[..., Any] | None = None, *extras: Hashable) -> str:
        return "$" + self.parameters.setdefault(Parameter(fixed, convert, extras), f"p{len(self.parameters)}")

    def verbatim(self, cypher: str) -> str:
        """A placeholder for a mapping's own Cypher, which must be neither indented nor searched."""
        self._verbatim.append(cypher)
        return f"{ROW}{len(self._verbatim) - 1} {' '.join(OWN_VARIABLE.findall(cypher))}{ROW}"

    def completed(self, text: str) -> str:
        return re.sub(f"{ROW}([0-9]+) [^{ROW}]*{ROW}", lambda found: self._verbatim[int(found[1])], text)

    def rely_on(self, index: Index, *, strict: bool = False) -> None:
        self.guards[index] = strict or self.guards.get(index, False)

    def hoped(self, stored: Property | None) -> t.Types | None:
        """The types to which a hopeful statement holds a property."""
        usual = stored.usual if stored and self.manner.hopeful else None
        return None if usual is None else usual or t.STRINGS

    def checked(self, value: str, stored: Property, types: t.Types, cause: Cause) -> str:
        """The stored value, which stops the statement if it is a list or of another type."""
        fits = f"NOT {value} IS :: LIST<ANY>!" if types == t.SCALARS else f"{value} IS :: {t.spelt(types)}"
        return f"CASE WHEN {fits} THEN {value} ELSE {self.abort(cause, stored, value)} END"

    def abort(self, cause: Cause, stored: Property, value: str) -> str:
        """Cypher has no way to raise an error, but quotes a text that it fails to parse."""
        number = self.surprises.setdefault(Surprise(cause, stored), len(self.surprises))
        return f"date('unexpected {number}: ' + valueType({value}))"


def seen(function: Callable[..., Any], *inputs: Any) -> Any:
    """Like `observe`, for a hint too, which may be written after planning and then is left out."""
    try:
        return observe(function, *inputs)
    except LateObservationError:
        raise UnsupportedError from None
