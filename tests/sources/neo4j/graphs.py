"""Labels of a test's own. In Cypher and in mappings, `§` stands for their prefix."""

from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import neo4j

from mediator.config import Config, SourceConfig
from mediator.plan.nodes import Scan
from tests.support.engines import opened
from tests.support.given import EX, PROLOGUE, Asker
from tests.support.servers import run


def triples_map(rows, subject, **properties):
    """`rows` is a label, a pattern or a query. A property is a reference, a template or `reference^^type`."""

    def term_map(text):
        reference, _, datatype = text.partition("^^")
        if "{" in text:
            return f"rr:template '''{EX}{text}'''"
        return f"rr:column '''{reference}'''" + (f"; rr:datatype xsd:{datatype}" if datatype else "")

    is_query = "RETURN" in rows
    pairs = (
        f"; rr:predicateObjectMap [ rr:predicate :{name}; rr:objectMap [ {term_map(text)} ] ]"
        for name, text in properties.items()
    )
    table = f"rr:{'sqlQuery' if is_query else 'tableName'} '''{rows}'''"
    subjects = f"rr:subjectMap [ {term_map(subject)}; rr:class :C ]"
    return f"[] rr:logicalTable [ {table} ]; {subjects} {''.join(pairs)} .\n"


class Graph:
    def __init__(self, url, prefix, folder):
        self.url, self.prefix, self._folder = url, prefix, folder

    def write(self, *statements, **parameters):
        return run(self.url, *((text.replace("§", self.prefix), parameters) for text in statements))

    def index(self, label, *properties, unique=False):
        name, listed = f"§{label}{''.join(properties)}", ", ".join(f"n.{x}" for x in properties)
        if unique:
            self.write(f"CREATE CONSTRAINT FOR (n:§{label}) REQUIRE ({listed}) IS UNIQUE")
        else:
            self.write(f"CREATE INDEX {name} FOR (n:§{label}) ON ({listed})", f"CALL db.awaitIndex('{name}')")

    def config(self, *maps, keys=None, **settings):
        (mapping := self._folder / "mapping.ttl").write_text(
            PROLOGUE + "".join(maps).replace("§", self.prefix)
        )
        keys = {name.replace("§", self.prefix): found for name, found in (keys or {}).items()}
        source = SourceConfig(
            "graph", "neo4j", settings.pop("url", self.url), mappings=(mapping,), keys=keys, **settings
        )
        return Config(self._folder / "mediator.toml", sources={"graph": source})

    @asynccontextmanager
    async def opened(self, *maps, push_down=True, **settings):
        async with opened(self.config(*maps, **settings)) as engine:
            if not push_down:
                engine.preparer.supports = lambda _, node: isinstance(node, Scan)
            yield Asker(engine)

    async def profiled(self, ask, query):
        """The answer, the operators that the server ran for it, and how often they read its store."""
        source, sent = ask.engine.sources["graph"], []
        result = source._result
        source._result = lambda text, parameters, *rest: (
            sent.append((text, parameters)) or result(text, parameters, *rest)
        )
        try:
            answer = await ask.ordered(query)
        finally:
            del source._result
        parts = urlsplit(self.url)
        address, login = f"bolt://{parts.hostname}:{parts.port}", (parts.username, parts.password)
        with neo4j.GraphDatabase.driver(address, auth=login) as driver, driver.session() as session:
            pending = [
                session.run(f"PROFILE {text}", parameters).consume().profile for text, parameters in sent
            ]
        steps = []
        while pending:
            steps.append(step := pending.pop())
            pending += step.get("children", ())
        return (
            answer,
            {step["operatorType"].partition("@")[0] for step in steps},
            sum(step["dbHits"] for step in steps),
        )
