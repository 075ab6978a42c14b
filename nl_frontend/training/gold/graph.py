"""A SELECT's tables and joins as nodes and edges."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, NamedTuple, TypeVar

from nl_frontend.form import Edge, Field, Node, Select, parts
from nl_frontend.links import Value
from nl_frontend.schema import Attribute, Class, Relation, Schema

Part = TypeVar("Part")


class Inexpressible(Exception):
    """No query graph says what the SQL says, or no walk over the question builds it."""


class Shortcut(NamedTuple):
    """The relation that says what a row of a link table says, and the table's relations to its two ends."""

    relation: Relation
    to_subject: Relation
    to_object: Relation


@dataclass(frozen=True)
class Tables:
    """What `init` made of a database. Names are in lower case."""

    schema: Schema
    classes: Mapping[str, Class]
    columns: Mapping[tuple[Class, str], Attribute]
    references: Mapping[Attribute, tuple[Relation, Attribute]]
    """For a column of a foreign key: its relation, and the column that it refers to."""
    shortcuts: Mapping[Class, Shortcut]

    def is_key(self, attribute: Attribute) -> bool:
        whole_keys = Counter(relation for relation, _ in self.references.values())
        return attribute.unique or any(
            attribute == key and whole_keys[x] == 1 for x, key in self.references.values()
        )


@dataclass
class Graph:
    tables: Tables
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    def reached(self, node: Node, relation: Relation) -> Node | None:
        return next((x.object for x in self.edges if (x.subject, x.relation) == (node, relation)), None)

    def follow(self, node: Node, relation: Relation) -> Node:
        if not (target := self.reached(node, relation)):
            again = any(each.cls == relation.object for each in self.nodes)
            self.nodes.append(target := Node(relation.object, relation if again else None))
            self.edges.append(Edge(node, relation, target))
        return target

    def resolved(self, column: Field, always: bool) -> Field:
        """A foreign key's column as the key that it refers to, if that table is joined or `always`."""
        relation, key = self.tables.references.get(column.attribute, (None, None))
        if relation and key and (always or self.reached(column.node, relation)):
            return Field(self.follow(column.node, relation), key)
        return column

    def member(self, column: Field) -> Node | Field:
        """The node that a key identifies."""
        return column.node if self.tables.is_key(column.attribute) else column

    def around(self, select: Select) -> Select:
        return replace(select, nodes=tuple(self.nodes), edges=tuple(self.edges))


def graph_of(select: Select, tables: Tables) -> Graph:
    return Graph(tables, list(select.nodes), list(select.edges))


def joined(
    tables: Tables, aliases: Mapping[str, Class], equalities: Sequence[Sequence[tuple[str, Attribute]]]
) -> tuple[Graph, dict[str, Node]]:
    classes, links = dict(aliases), {}
    for pair in equalities:
        references = [tables.references.get(column) for _, column in pair]
        for (child, _), reference, (parent, key) in zip(pair, references, pair[::-1], strict=True):
            if reference and reference[1] == key:
                links[child, reference[0]] = parent
                break
        else:
            if not (references[0] and references[1] and references[0][1] == references[1][1]):
                raise Inexpressible("a join on no foreign key")
            ends = [(pair[0][0], references[0][0]), (pair[1][0], references[1][0])]
            shared = next((links[end] for end in ends if end in links), f"{len(classes)}")
            classes[shared] = references[0][0].object
            links |= dict.fromkeys(ends, shared)

    entered = {parent: relation for (_, relation), parent in links.items()}
    repeated = [*classes.values()].count
    nodes = {
        name: Node(cls, entered.get(name) if repeated(cls) > 1 else None) for name, cls in classes.items()
    }
    if len(set(nodes.values())) < len(nodes) or len(links) != len(nodes) - 1:
        raise Inexpressible("joins that are no tree")
    edges = [Edge(nodes[child], relation, nodes[parent]) for (child, relation), parent in links.items()]
    return Graph(tables, list(nodes.values()), edges), nodes


def without_link_tables(select: Select, tables: Tables) -> Select:
    """A link table that only joins, or is only counted, becomes the relation that it stands for."""
    for node in select.nodes:
        shortcut = tables.shortcuts.get(node.cls)
        said = [each for each in own_parts(select) if isinstance(each, Field | Edge)]
        if not shortcut or len(select.nodes) == 1 or any(getattr(x, "node", None) == node for x in said):
            continue
        graph = graph_of(select, tables)
        subject, target = graph.follow(node, shortcut.to_subject), graph.follow(node, shortcut.to_object)
        if sum(node in (edge.subject, edge.object) for edge in graph.edges) != 2:
            continue
        graph.nodes.remove(node)
        graph.edges = [
            *(x for x in graph.edges if x.subject != node),
            Edge(subject, shortcut.relation, target),
        ]
        shown = set(parts((select.groups, tuple(x for x in select.outputs if isinstance(x, Field | Node)))))
        counted = subject if target in shown or (subject not in select.nodes and not shown) else target
        select = substituted(graph.around(select), {node: counted})
        if subject.cls == target.cls:
            select = substituted(
                select, {subject: Node(subject.cls), target: Node(target.cls, shortcut.relation)}
            )
    return select


def own_parts(select: Select) -> list[object]:
    """Those that are not in a query within it."""
    found: list[object] = []
    substituted(select, {}, found)
    return found


def substituted(whole: Part, changes: Mapping[Any, Any], seen: list[object] | None = None) -> Part:
    """Changes parts of a form, but not those of the queries within it."""

    def changed(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(changed, part))
        if not is_dataclass(part) or (isinstance(part, Select) and part is not whole):
            return part
        if seen is not None:
            seen.append(part)
        if isinstance(part, Node | Class | Attribute | Relation | Value) or part in changes:
            return changes.get(part, part)
        return replace(part, **{x.name: changed(getattr(part, x.name)) for x in fields(part)})  # type: ignore[type-var, arg-type]

    return changed(whole)  # type: ignore[no-any-return]
