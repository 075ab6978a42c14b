from collections import Counter
from contextlib import ExitStack

import pytest

from mediator import Mediator
from mediator.modeling.init import init
from tests.support.databases import sqlite_file


class Project:
    """A folder that `init` writes, and the graph that it then gives."""

    def __init__(self, home, monkeypatch, stack):
        self.home, self.folder = home, home / "out"
        self._monkeypatch, self._stack = monkeypatch, stack

    def sqlite(self, name, script):
        return sqlite_file(self.home / f"{name}.sqlite", script)

    def files(self, name, files):
        for file, text in files.items():
            (path := self.home / name / file).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        return self.home / name

    def init(self, *sources, **options):
        self.result = init(sources, self.folder, **options)
        for name, secret in self.result.environment.items():
            self._monkeypatch.setenv(name, secret)
        self.mediator = self._stack.enter_context(Mediator(self.result.config))
        return self.result

    def rows(self, query):
        """As a bag of tuples. Each source's name is a prefix, and `:` is the global ontology's."""
        names = {"": "ontology"} | {x.source: x.source for x in self.result.relations}
        prefixes = "".join(f"PREFIX {x}: <https://example.org/{name}#> " for x, name in names.items())
        return Counter(tuple(row.values()) for row in self.mediator.query(prefixes + query))

    def count(self, pattern):
        ((number,),) = self.rows(f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}")
        return number

    def faults(self):
        return [x.message for x in self.mediator.check() if x.level != "note"]

    def status(self, a, b):
        """Of the alignment's row between two terms, by their local names."""
        rows = (x for x in self.result.alignment if {iri.rpartition("/")[2] for iri in x.pair} == {a, b})
        return next((row.status for row in rows), None)

    def edit(self, name, old, new):
        text = (self.folder / name).read_text("utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new), "utf-8")

    def decide(self, a, b, status):
        """Sets the status of a row, by the names that the file has."""
        lines = (self.folder / "alignment.sssom.tsv").read_text("utf-8").splitlines()
        (cells,) = (x for x in (line.split("\t") for line in lines) if {a, b} <= set(x))
        self.edit("alignment.sssom.tsv", "\t".join(cells), "\t".join([*cells[:6], status, *cells[7:]]))


@pytest.fixture
def project(tmp_path, monkeypatch):
    with ExitStack() as stack:
        yield Project(tmp_path, monkeypatch, stack)
