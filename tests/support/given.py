"""Small tables with their mappings, in any kind of store."""

from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace

from mediator.config import Config, SourceConfig
from tests.differential.stores import AS_TEXT, PAIR, load_store
from tests.differential.worlds import DATATYPES, EX, XSD, Column, Table
from tests.support.engines import ask, opened

PROLOGUE = (
    f"BASE <{EX}> PREFIX : <{EX}> PREFIX xsd: <{XSD}> PREFIX rr: <http://www.w3.org/ns/r2rml#> "
    "PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX owl: <http://www.w3.org/2002/07/owl#>\n"
)


@dataclass
class Given:
    store: str
    columns: str
    """Such as "id:int tags:text[]"."""
    rows: list[tuple]
    subject: str
    """A template below `EX`, or R2RML for the inside of a subject map."""
    properties: dict[str, str] = field(default_factory=dict)
    """By local name: a column, a template below `EX`, or R2RML for the inside of an object map."""
    key: str = ""
    cls: str = ""
    name: str = "t"
    query: str = ""

    def table(self):
        pairs = (column.split(":") for column in self.columns.split())
        columns = [Column(name, type.removesuffix("[]"), type.endswith("[]")) for name, type in pairs]
        ids = [column for column in columns if column.name in self.key.split()]
        rows = [{column.name: value for column, value in zip(columns, row, strict=True)} for row in self.rows]
        return Table(self.name, self.store, ids, bool(ids), "", False, "", None, columns, rows=rows)

    def _term_map(self, text):
        if text.startswith("rr:"):
            return text
        if "{" in text:
            return f'rr:template "{EX}{text}"'
        type = next(column.type for column in self.table().columns if column.name == text)
        return f'rr:column "{text}"' + (
            f"; rr:datatype xsd:{DATATYPES[type]}" if type in AS_TEXT.get(self.store, ()) else ""
        )

    def triples_map(self, prefix):
        rows = f'rr:sqlQuery """{self.query}"""' if self.query else f'rr:tableName "{prefix}{self.name}"'
        subject = self._term_map(self.subject) + (f"; rr:class :{self.cls}" if self.cls else "")
        pairs = "".join(
            "; " + PAIR.format(name if name[0] == "<" else f":{name}", self._term_map(text))
            for name, text in self.properties.items()
        )
        return f":{self.name} rr:logicalTable [ {rows} ]; rr:subjectMap [ {subject} ] {pairs} .\n"


class Setting:
    """Opens engines over given tables."""

    def __init__(self, folder, urls, cleanup: ExitStack):
        self._folder, self._urls, self._cleanup = folder, urls, cleanup

    def config(self, *tables, ontology="", **settings):
        """`settings` are for the first table's source."""
        sources = {}
        for store in dict.fromkeys(table.store for table in tables):
            own = [table for table in tables if table.store == store]
            found, prefix = load_store(
                store, [x.table() for x in own], self._folder, self._urls, self._cleanup
            )
            (mapping := self._folder / f"{store}.ttl").write_text(
                PROLOGUE + "".join(x.triples_map(prefix) for x in own)
            )
            if "transforms" in settings:
                settings["transforms"] = {
                    prefix + name: value for name, value in settings["transforms"].items()
                }
            sources[store] = replace(SourceConfig(store, mappings=(mapping,), **found), **settings)
            settings = {}
        (file := self._folder / "ontology.ttl").write_text(PROLOGUE + ontology)
        return Config(self._folder / "mediator.toml", (file,) if ontology else (), sources=sources)

    @asynccontextmanager
    async def __call__(self, *tables, **settings):
        async with opened(self.config(*tables, **settings)) as engine:
            yield Asker(engine)


class Asker:
    def __init__(self, engine):
        self.engine = engine

    async def ordered(self, query):
        """Each row as its cells' texts, IRIs without `EX`, "-" for unbound."""
        answer = await ask(self.engine, PROLOGUE + query)
        if isinstance(answer, bool):
            return answer
        return [
            " ".join(term.text.removeprefix(EX) if term else "-" for term in row)
            for row in getattr(answer, "rows", answer)
        ]

    async def __call__(self, query):
        rows = await self.ordered(query)
        return rows if isinstance(rows, bool) else sorted(rows)

    async def explain(self, query, **options):
        return await self.engine.explain(PROLOGUE + query, **options)
