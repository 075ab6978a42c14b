"""Reads the teaching file. Every value keeps its line, for the errors that only the index can show."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mediator.errors import QueryError, QuerySyntaxError
from mediator.mapping.yarrrml.tree import Value, keys, read_yaml
from mediator.sparql.algebra import Query
from mediator.sparql.parser import parse

VERSION = "1"
MAX_QUESTIONS = 3000

_SECTIONS = keys("version", "prefixes", "synonyms", "codes", "terms", "examples")
_EXAMPLE = keys("question questions", "query sparql")


class Example(NamedTuple):
    question: Value
    query: Query
    source: Value
    """The query's text."""


@dataclass(frozen=True)
class Lessons:
    prefixes: dict[str, str] = field(default_factory=dict)
    synonyms: dict[str, Value] = field(default_factory=dict)
    codes: dict[str, Value] = field(default_factory=dict)
    terms: dict[str, Value] = field(default_factory=dict)
    examples: list[Example] = field(default_factory=list)


def read_lessons(path: Path) -> Lessons:
    root = read_yaml(path)
    if not root.has("version"):
        raise root.error(f"the file must state `version: {VERSION}`")
    if (version := root.entries()["version"]).text != VERSION:
        raise version.error(f"this release reads version {VERSION} of the file, not '{version.text}'")
    sections = dict.fromkeys(_SECTIONS, root.holding("")) | root.fields(_SECTIONS)
    prefixes = {
        name.removesuffix(":"): iri.text.strip("<>") for name, iri in sections["prefixes"].entries().items()
    }
    listed = sections["examples"].items() if sections["examples"].content else []
    examples = [example for entry in listed for example in _examples(entry, prefixes)]
    if len(examples) > MAX_QUESTIONS:
        raise sections["examples"].error(f"there are more than {MAX_QUESTIONS:,} questions")
    synonyms, codes, terms = (sections[name].entries() for name in ("synonyms", "codes", "terms"))
    return Lessons(prefixes, synonyms, codes, terms, examples)


def phrases(value: Value) -> list[Value]:
    """One text, or a list of them."""
    found = value.items()
    if not found or not all(any(map(str.isalnum, item.text)) for item in found):
        raise value.error("expected one or more words")
    return found


def _examples(entry: Value, prefixes: dict[str, str]) -> list[Example]:
    fields = entry.fields(_EXAMPLE)
    if missing := {"question", "query"} - fields.keys():
        raise entry.error(f"the example has no {min(missing)}")
    source = fields["query"]
    prologue = "".join(f"PREFIX {name}: <{iri}> " for name, iri in prefixes.items())
    try:
        query = parse(f"{prologue}\n{source.text}")
    except QuerySyntaxError as error:
        cause = str(error).partition(": ")[2]
        where = (
            f"at its line {error.line - 1}, column {error.column}" if error.line > 1 else "in the prefixes"
        )
        raise source.error(f"the query is wrong {where}: {cause}") from None
    except QueryError as error:
        raise source.error(str(error)) from None
    if query.form not in ("SELECT", "ASK"):
        raise source.error(f"a question's query is SELECT or ASK, not {query.form}")
    return [Example(question, query, source) for question in phrases(fields["question"])]
