"""The Cypher that mappings hold: labels, patterns, references, and views that are no more than a pattern."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mediator.errors import MappingError
from mediator.plan.catalogue import ROW

NAME = r'(?:[^\W\d]\w*|`(?:[^`]|``)+`|"(?:[^"]|"")+")'
_INSIDE = rf"\s*({NAME})?\s*((?::\s*{NAME}\s*(?:[:&|]\s*{NAME}\s*)*)?)"
_NODE = re.compile(rf"\s*\({_INSIDE}\)\s*")
_RELATIONSHIP = re.compile(rf"(<?)\s*-\s*(?:\[{_INSIDE}\]\s*)?-\s*(>?)")
_ITEM = re.compile(rf"\s*({NAME}\.{NAME}|elementId\({NAME}\))(?:\s+AS\s+({NAME}))?\s*(?:,|\Z)", re.I)
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`(?:[^`]|``)*`|\w+|//|/\*|.""", re.DOTALL)
_CLAUSES = {"MATCH", "OPTIONAL", "WITH", "UNWIND", "CALL", "RETURN", "UNION", "USING", "ORDER", "LIMIT"}
_CLAUSES |= {"SKIP", "OFFSET", "LOAD", "FILTER", "LET", "{", "//", "/*"}
OWN_VARIABLE = re.compile(r"\b[nrv][0-9]+\b")
"""How the translator names its variables."""


def unquote(name: str) -> str:
    mark = name[:1]
    is_quoted = mark in ('"', "`") and re.fullmatch(NAME, name)
    return name[1:-1].replace(mark * 2, mark) if is_quoted else name


def quote(name: str) -> str:
    if re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name):
        return name
    # The server undoes \u escapes first. What is escaped here would be taken for the translator's own marks.
    escaped = re.sub(r"[\\{$\x00-\x1f\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04X}", name)
    return "`" + escaped.replace("`", "``") + "`"


@dataclass(frozen=True)
class Element:
    """A node or a relationship of a pattern."""

    variable: str
    is_node: bool
    labels: tuple[str, ...]
    """Of a relationship, its types."""
    any_label: bool = False

    def written(self, variable: str) -> str:
        labels = ("|" if self.any_label else ":").join(map(quote, self.labels))
        return f"{variable}:{labels}" if labels else variable

    def matching(self, variable: str) -> str:
        """Binds the variable to each such element."""
        inside = self.written(variable)
        return f"MATCH ({inside})" if self.is_node else f"MATCH ()-[{inside}]->()"


@dataclass(frozen=True)
class Hop:
    left: int
    relationship: int
    right: int
    arrow: str
    """ "<", ">" or nothing."""


@dataclass(frozen=True)
class Pattern:
    elements: tuple[Element, ...]
    hops: tuple[Hop, ...] = ()
    predicate: str = ""
    """A view's WHERE, with an element's position between two `ROW`s in place of its variable."""
    aliases: tuple[tuple[str, str], ...] = field(default=())
    """A view's columns, each with its reference."""

    @property
    def identity(self) -> tuple[int, ...]:
        """The elements that tell rows apart. A hop with no arrow matches a relationship both ways."""
        joined = {place for hop in self.hops for place in (hop.left, hop.relationship, hop.right)}
        places = [place for place in range(len(self.elements)) if place not in joined]
        places += (hop.relationship for hop in self.hops)
        places += (hop.left for hop in self.hops if not hop.arrow)
        return tuple(dict.fromkeys(places))

    def written(self, variables: Sequence[str]) -> str:
        def inside(place: int) -> str:
            return self.elements[place].written(variables[place])

        paths: list[str] = []
        last = None
        for hop in self.hops:
            if hop.left != last:
                paths.append(f"({inside(hop.left)})")
            ends = ("<-" if hop.arrow == "<" else "-", "->" if hop.arrow == ">" else "-")
            paths[-1] += f"{ends[0]}[{inside(hop.relationship)}]{ends[1]}({inside(hop.right)})"
            last = hop.right
        joined = {place for hop in self.hops for place in (hop.left, hop.relationship, hop.right)}
        return ", ".join([*paths, *(f"({inside(x)})" for x in range(len(variables)) if x not in joined)])

    def condition(self, variables: Sequence[str]) -> str:
        pieces = self.predicate.split(ROW)
        return "".join(variables[int(piece)] if place % 2 else piece for place, piece in enumerate(pieces))


def parse_table(name: str) -> Pattern:
    if not name.lstrip().startswith("("):
        return Pattern((Element("", True, (unquote(name),)),))
    elements: list[Element] = []
    hops: list[Hop] = []
    position = 0

    def refusal(expected: str) -> MappingError:
        return MappingError(
            f"the pattern {name} needs {expected} at character {position + 1}; a pattern has variables, "
            "labels and types, and anything more needs a Cypher query as a view"
        )

    def add(variable: str | None, written: str | None, is_node: bool) -> int:
        labels = tuple(map(unquote, re.findall(NAME, written or "")))
        marks = set(re.sub(rf"{NAME}|\s", "", written or "")[1:])
        if "|" in marks and len(marks) > 1:
            raise refusal("either all of its labels or any of them")
        element = Element(unquote(variable or ""), is_node, labels, "|" in marks)
        for place, known in enumerate(elements):
            if variable and known.variable == element.variable:
                if not (is_node and known.is_node) or (labels and element != known):
                    raise refusal(f"another variable than {variable}, or just its name")
                return place
        elements.append(element)
        return len(elements) - 1

    def node() -> int:
        nonlocal position
        if not (found := _NODE.match(name, position)):
            raise refusal("a node such as (p:Patient)")
        place, position = add(found[1], found[2], True), found.end()
        return place

    left = node()
    while position < len(name):
        if name[position] == ",":
            position += 1
            left = node()
        elif (found := _RELATIONSHIP.match(name, position)) and not (found[1] and found[4]):
            relationship, position = add(found[2], found[3], False), found.end()
            hops.append(Hop(left, relationship, left := node(), found[1] or found[4]))
        else:
            raise refusal("a relationship such as -[r:SEES]->")
    return Pattern(tuple(elements), tuple(hops))


def open_view(query: str) -> Pattern | None:
    """The pattern of `MATCH … [WHERE …] RETURN` properties, which can be looked into by index."""
    tokens = _TOKEN.findall(query.strip())
    words = [token.upper() for token in tokens]
    if words[:1] != ["MATCH"] or "RETURN" not in words or ROW in query:
        return None
    end = words.index("RETURN")
    start = words.index("WHERE") if "WHERE" in words[:end] else end
    try:
        pattern = parse_table("".join(tokens[1:start]))
    except MappingError:
        return None
    items = "".join(tokens[end + 1 :])
    predicate = _predicate(tokens[start + 1 : end], pattern)
    if predicate is None or _ITEM.sub("", items) or not any(x.variable for x in pattern.elements):
        return None
    aliases = tuple((unquote(alias) or reference, reference) for reference, alias in _ITEM.findall(items))
    return replace(pattern, predicate=predicate, aliases=aliases)


def _predicate(tokens: list[str], pattern: Pattern) -> str | None:
    """None unless the pattern's variables are used only for their properties."""
    places = {element.variable: place for place, element in enumerate(pattern.elements) if element.variable}
    pieces: list[str] = []
    before = ""
    for token, after in zip(tokens, [*tokens[1:], ""], strict=False):
        name = unquote(token) if token[0] == "`" else token
        if before != "." and name in places:
            if after != ".":
                return None
            token = f"{ROW}{places[name]}{ROW}"
        elif before not in (".", "STARTS", "ENDS") and (
            token.upper() in _CLAUSES or OWN_VARIABLE.fullmatch(name)
        ):
            return None
        pieces.append(token)
        before = before if token.isspace() else token.upper()
    return "".join(pieces).strip()
