"""xR2RML's queries in the syntax of MongoDB's shell."""

import re

from mediator.mapping.brackets import split_arguments
from mediator.mapping.files import Refusal
from mediator.mapping.model import LogicalTable, TermSource
from mediator.mapping.term_maps import references

_CALL = re.compile(
    r"""db\.(?:getCollection\(\s*(["'])(?P<quoted>[^"']+)\1\s*\)|(?P<bare>[^\s()]+))"""
    r"\s*\.(?P<method>find|aggregate)\s*\((?P<arguments>.*)\)\s*;?",
    re.DOTALL,
)
_EMPTY = re.compile(r"\{\s*\}")
_EXISTS = re.compile(r"""(["']?)([\w.]+)\1\s*:\s*\{\s*(["']?)\$exists\3\s*:\s*(?:1|true)\s*\}""")


def mongodb_table(
    source: str, query: str, iterator: str | None, subject: TermSource, refuse: Refusal
) -> LogicalTable:
    """A `find` becomes a plain collection where it can, and a pipeline otherwise."""
    expected = "a MongoDB query is db.collection.find(filter, projection) or db.collection.aggregate([...])"
    if not (call := _CALL.fullmatch(query)):
        raise refuse(expected)
    collection = call["quoted"] or call["bare"]
    arguments = split_arguments(call["arguments"], lambda cause: refuse(f"{expected}, with no further call"))
    if call["method"] == "aggregate":
        return LogicalTable(source, query=query, iterator=iterator)
    if len(arguments) > 2 or not all(each.startswith("{") and each.endswith("}") for each in arguments):
        raise refuse(expected)
    if arguments and iterator is None and _is_implied(arguments[0], subject, refuse):
        arguments[0] = "{}"
    stages = [
        f'{{"{stage}": {argument}}}'
        for stage, argument in zip(("$match", "$project"), arguments, strict=False)
        if not _EMPTY.fullmatch(argument)
    ]
    if not stages:
        return LogicalTable(source, collection, iterator=iterator)
    return LogicalTable(source, query=f"db.{collection}.aggregate([{', '.join(stages)}])", iterator=iterator)


def _is_implied(condition: str, subject: TermSource, refuse: Refusal) -> bool:
    """Whether the filter asks only for fields without which a document has no subject anyway."""
    needed = {each.name.removeprefix("$.") for each in references(subject)}
    tests = map(_EXISTS.fullmatch, split_arguments(condition[1:-1], refuse))
    return all(test and test[2] in needed for test in tests)
