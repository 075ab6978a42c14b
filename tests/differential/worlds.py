"""Seeded schemas, data, mappings and ontologies, and the graph that they stand for, worked out apart."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import product
from urllib.parse import quote

import pyoxigraph as ox

EX = "http://e.org/"
XSD = "http://www.w3.org/2001/XMLSchema#"
RDF_TYPE = ox.NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
INVERSE = "http://www.w3.org/2002/07/owl#inverseOf"

VALUES = {
    "int": [0, 1, 2, 3, 7, -4, 10, 9007199254740993],
    "text": ["a", "A", "á", "ab", "a b", "a ", "b", "C", "7", "07", "x-y", "5%/x", "o'\"\\", "😀", "$a"],
    "double": [0.0, 0.25, -1.5, 2.0, 7.0, 1024.5],
    "decimal": [Decimal(text) for text in ("0", "0.5", "2", "-1.25", "7", "10.1")],
    "bool": [True, False],
    "date": [date(2020, 2, 29), date(2021, 1, 1), date(1999, 12, 31)],
    "instant": [datetime(2020, 2, 29, 23, 30, tzinfo=UTC), datetime(2021, 1, 1, 0, 0, 1, 500000, tzinfo=UTC)],
    "mixed": [1, 7, "7", "a", 2.5, "b", 10],
}
DATATYPES = {
    "int": "integer",
    "text": "string",
    "double": "double",
    "decimal": "decimal",
    "bool": "boolean",
    "date": "date",
    "instant": "dateTime",
}
KEYS = {
    "int": [1, 2, 3, 4, 5, 7, -4],
    "text": ["1", "2", "3", "7", "07", "a", "a b", "x-y", "x", "y-z", "z", "Î/"],
}
HAS_LISTS = {"postgresql", "mongodb", "neo4j", "json", "trino"}
HAS_MIXED = {"sqlite", "mongodb", "neo4j", "json"}
CLASSES = ["C0", "C1", "C2", "C3"]
LINKS = ["r0", "r1", "r2"]
GRAPHS = ["g0", "g1"]
_TYPE_OF = {
    bool: "bool",
    int: "int",
    str: "text",
    float: "double",
    Decimal: "decimal",
    date: "date",
    datetime: "instant",
}


@dataclass
class Column:
    name: str
    type: str
    many: bool = False


@dataclass
class Object:
    predicate: str
    column: Column
    form: str
    """One of "natural", "string", "tagged", "template" and "parent"."""
    target: "Table | None" = None


@dataclass
class Table:
    name: str
    store: str
    ids: list[Column]
    keyed: bool
    prefix: str
    """The subject's template is this, then the ids with hyphens between them."""
    blank: bool
    cls: str
    graph: str | None
    columns: list[Column] = field(default_factory=list)
    objects: list[Object] = field(default_factory=list)
    rows: list[dict] = field(default_factory=list)
    foreign_keys: list[tuple[Column, "Table"]] = field(default_factory=list)
    only_positive: Column | None = None
    """The mapping reads a view of the rows in which this column is above zero."""


def lexical(value):
    match value:
        case bool():
            return str(value).lower()
        case float():
            mantissa, exponent = f"{value:.12e}".split("e")
            return f"{mantissa.rstrip('0')}{'0' * mantissa.rstrip('0').endswith('.')}E{int(exponent)}"
        case datetime():
            return (
                value.replace(tzinfo=None).isoformat().removesuffix("00000" * bool(value.microsecond)) + "Z"
            )
    return str(value)


def natural(value):
    return ox.Literal(lexical(value), datatype=ox.NamedNode(XSD + DATATYPES[_TYPE_OF[type(value)]]))


def resource(prefix, values):
    safe = ("".join(c if ord(c) > 159 else quote(c, safe="") for c in lexical(value)) for value in values)
    return ox.NamedNode(EX + prefix + "-".join(safe))


def _each(value):
    return [] if value is None else value if isinstance(value, list) else [value]


class World:
    def __init__(self, random, stores, blank_nodes=True):
        self.random = random
        self._blank_nodes = blank_nodes
        self.properties = {f"p{number}": random.choice([*DATATYPES, "int", "text"]) for number in range(5)}
        places = stores if len(stores) > 1 else stores * random.randint(2, 3)
        self.tables = [self._table(f"t{number}", store) for number, store in enumerate(places)]
        for table in self.tables:
            self._fill(table)
        self.axioms = self._axioms() if random.random() < 0.4 else []
        self.stated = self._materialise()
        self.quads = self.entail(set(self.stated))

    def _table(self, name, store):
        random = self.random
        types = random.choice([["int"]] * 5 + [["text"]] * 2 + [["text", "text"], ["int", "int"]])
        ids = [Column(f"id{place}", type) for place, type in enumerate(types)]
        prefix = random.choice(["e/", "e/", f"{name}/", f"{name}/", "e"])
        graph = random.choice([None] * 8 + GRAPHS)
        table = Table(
            name,
            store,
            ids,
            random.random() < 0.75,
            prefix,
            random.random() < 0.06 and self._blank_nodes,
            random.choice(CLASSES),
            graph,
        )
        keys = list(product(*(KEYS[type][:7] if len(types) == 1 else KEYS[type][-5:] for type in types)))
        count = random.randint(3, 7)
        chosen = random.sample(keys, count) if table.keyed else random.choices(keys, k=count)
        table.rows = [{column.name: value for column, value in zip(ids, key, strict=True)} for key in chosen]
        table.columns += ids
        return table

    def _add_column(self, table, type, values, may_be_list=True):
        random = self.random
        column = Column(
            f"c{len(table.columns)}", type, may_be_list and table.store in HAS_LISTS and random.random() < 0.2
        )
        table.columns.append(column)
        for row in table.rows:
            pool = (
                values
                if table.store != "neo4j"
                else [
                    x
                    for x in values
                    if isinstance(x, str) == isinstance(values[0], str)
                    and not (type == "mixed" and isinstance(x, float))
                ]
            )
            value = random.choices(pool, k=random.randint(0, 3)) if column.many else random.choice(values)
            row[column.name] = None if random.random() < 0.2 else value
        return column

    def _fill(self, table):
        random = self.random
        for predicate in random.sample(sorted(self.properties), 3) + random.sample(
            sorted(self.properties), random.randint(0, 1)
        ):
            types = (
                [self.properties[predicate]] * 8
                + [*DATATYPES][:3]
                + ["mixed"] * 2 * (table.store in HAS_MIXED)
            )
            type = random.choice(types)
            column = self._add_column(table, type, VALUES[type], type in ("int", "text", "mixed"))
            form = random.choice(["natural"] * 10 + ["string"] + ["tagged"] * 2 * (type == "text"))
            table.objects.append(Object(predicate, column, form))
            if (
                type == "int"
                and not column.many
                and random.random() < 0.2
                and table.store in ("postgresql", "mysql", "sqlite", "duckdb", "trino")
            ):
                table.only_positive = column
        for predicate in random.sample(LINKS, 2):
            target = random.choice(self.tables)
            key = target.ids[0]
            enforced = (
                target.keyed
                and len(target.ids) == 1
                and target.store == table.store
                and random.random() < 0.5
            )
            type = key.type if enforced or random.random() < 0.85 else random.choice(sorted(KEYS))
            values = [row[key.name] for row in target.rows] if enforced else KEYS[type][:7]
            column = self._add_column(table, type, values, not enforced)
            table.foreign_keys += [(column, target)] * enforced
            table.objects.append(Object(predicate, column, random.choice(["template", "parent"]), target))
        if not table.keyed and random.random() < 0.5:
            table.rows.append(dict(table.rows[0]))

    def _axioms(self):
        choice = self.random.choice
        makers = [
            lambda: (choice(CLASSES), RDFS + "subClassOf", choice(CLASSES)),
            lambda: (choice(LINKS), RDFS + "subPropertyOf", choice(LINKS)),
            lambda: (
                choice(sorted(self.properties)),
                RDFS + "subPropertyOf",
                choice(sorted(self.properties)),
            ),
            lambda: (choice([*LINKS, *self.properties]), RDFS + "domain", choice(CLASSES)),
            lambda: (choice(LINKS), RDFS + "range", choice(CLASSES)),
            lambda: (choice(LINKS), INVERSE, choice(LINKS)),
        ]
        return [choice(makers)() for _ in range(self.random.randint(1, 4))]

    def _mapped_rows(self, table):
        return [
            row for row in table.rows if not table.only_positive or (row[table.only_positive.name] or 0) > 0
        ]

    def _subject(self, table, row):
        values = [row[column.name] for column in table.ids]
        if table.blank:
            return ox.BlankNode("b" + (table.prefix + "-".join(map(lexical, values))).encode().hex())
        return resource(table.prefix, values)

    def _objects(self, object, value):
        match object.form:
            case "template":
                return [resource(object.target.prefix, [value])]
            case "parent":
                key = object.target.ids[0].name
                rows = (
                    row for row in self._mapped_rows(object.target) if lexical(row[key]) == lexical(value)
                )
                return [self._subject(object.target, row) for row in rows]
            case "natural":
                return [natural(value)]
        return [ox.Literal(lexical(value), language="en" if object.form == "tagged" else None)]

    def _materialise(self):
        quads = {
            ox.Quad(ox.NamedNode(EX + s), ox.NamedNode(p), ox.NamedNode(EX + o)) for s, p, o in self.axioms
        }
        for table in self.tables:
            graph = ox.NamedNode(EX + table.graph) if table.graph else ox.DefaultGraph()
            for row in self._mapped_rows(table):
                subject = self._subject(table, row)
                quads.add(ox.Quad(subject, RDF_TYPE, ox.NamedNode(EX + table.cls), graph))
                for object in table.objects:
                    terms = (
                        term
                        for value in _each(row[object.column.name])
                        for term in self._objects(object, value)
                    )
                    quads.update(
                        ox.Quad(subject, ox.NamedNode(EX + object.predicate), term, graph) for term in terms
                    )
        return quads

    def _consequences(self, s, p, o):
        for first, relation, second in self.axioms:
            first, second, relation = (
                ox.NamedNode(EX + first),
                ox.NamedNode(EX + second),
                relation.removeprefix(RDFS),
            )
            if relation == "subClassOf" and (p, o) == (RDF_TYPE, first):
                yield s, p, second
            if p == first and relation != "subClassOf":
                triples = {
                    "subPropertyOf": (s, second, o),
                    "domain": (s, RDF_TYPE, second),
                    "range": (o, RDF_TYPE, second),
                }
                yield triples.get(relation, (o, second, s))
            if p == second and relation == INVERSE:
                yield o, first, s

    def entail(self, quads):
        while (
            more := {ox.Quad(*x, quad.graph_name) for quad in quads for x in self._consequences(*quad.triple)}
            - quads
        ):
            quads |= more
        return sorted(quads, key=str)
