"""A mapping's `db.collection.aggregate([...])`, in the shell's syntax or in extended JSON. Nothing is run."""

import base64
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any
from uuid import UUID

from bson import Binary, DatetimeMS, Decimal128, Int64, MaxKey, MinKey, ObjectId, Regex, Timestamp, json_util
from bson.errors import BSONError

from mediator.errors import MappingError
from mediator.native.mongodb.tables import Document

_DEEPEST = 100
_REFUSED = {"$out": "writes", "$merge": "writes", "$changeStream": "never ends"}
_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_SPACE = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_CALL = re.compile(
    rf"db\s*(?:(?:\.getCollection\(|\[)\s*(?P<quoted>{_STRING})\s*[)\]]|\.(?P<bare>[^\s()]+?))"
    r"\s*\.(?P<method>aggregate|find)\s*\("
)
_TOKEN = re.compile(
    rf"(?P<string>{_STRING})|/(?P<pattern>(?:\\.|\[(?:\\.|[^]\\\n])*+\]|[^/\\\n])++)/(?P<flags>[a-z]*)"
    r"|(?P<number>[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|Infinity|NaN)(?![\w$]))"
    r"|(?:new\s+)?(?P<name>[\w$][\w$.]*)|(?P<mark>[][{}(),:;])"
)
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_CONTROLS = dict(zip("0bfnrtv", "\0\b\f\n\r\t\v", strict=True))
_WORDS = {"true": True, "false": False, "null": None, "MinKey": MinKey(), "MaxKey": MaxKey()}
_WRAPPERS = "$oid $date $numberInt $numberLong $numberDouble $numberDecimal $binary $uuid $regularExpression"
_EXTENDED = frozenset(f"{_WRAPPERS} $timestamp $minKey $maxKey".split())


def _date(given: str | int) -> datetime | DatetimeMS:
    return datetime.fromisoformat(given) if isinstance(given, str) else DatetimeMS(given)


_MAKERS: dict[str, Any] = {
    name: maker
    for names, maker in {
        "ObjectId": lambda text: ObjectId(str(text)),
        "ISODate Date": _date,
        "NumberInt Int32": int,
        "NumberLong Long": Int64,
        "Double": float,
        "NumberDecimal Decimal128": lambda number: Decimal128(str(number)),
        "UUID": lambda text: Binary.from_uuid(UUID(text)),
        "BinData": lambda subtype, text: Binary(base64.b64decode(text, validate=True), subtype),
        "HexData": lambda subtype, text: Binary(bytes.fromhex(text), subtype),
        "RegExp": Regex,
        "Timestamp": Timestamp,
        "MinKey": MinKey,
        "MaxKey": MaxKey,
    }.items()
    for name in names.split()
}


def _unescaped(found: re.Match[str]) -> str:
    return _CONTROLS.get(found[4], found[4]) if found[4] else chr(int(found[1] or found[2] or found[3], 16))


def _string(quoted: str) -> str:
    return _ESCAPE.sub(_unescaped, quoted[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0

    def error(self, cause: str) -> MappingError:
        line = self._text.count("\n", 0, self._position) + 1
        column = self._position - self._text.rfind("\n", 0, self._position)
        return MappingError(f"the query, line {line}, column {column}: {cause}")

    def peek(self, pattern: re.Pattern[str] = _TOKEN) -> re.Match[str] | None:
        space = _SPACE.match(self._text, self._position)
        self._position = space.end() if space else self._position
        return pattern.match(self._text, self._position)

    def take(self, expected: str, pattern: re.Pattern[str] = _TOKEN) -> re.Match[str]:
        if not (token := self.peek(pattern)):
            raise self.error(f"expected {expected}")
        self._position = token.end()
        return token

    def skip(self, mark: str) -> bool:
        return bool((token := self.peek()) and token["mark"] == mark and self.take(mark))

    def end(self) -> None:
        self.skip(";")
        if self.peek() or self._position < len(self._text):
            raise self.error("nothing may follow the call; write it as a stage of the pipeline")

    def items(self, closer: str, read: Callable[[int], Any], depth: int) -> list[Any]:
        if depth > _DEEPEST:
            raise self.error(f"it is nested more than {_DEEPEST} deep")
        found = []
        while not self.skip(closer):
            found.append(read(depth + 1))
            if not self.skip(",") and not ((token := self.peek()) and token["mark"] == closer):
                raise self.error(f"expected , or {closer}")
        return found

    def _member(self, depth: int) -> tuple[str, Any]:
        token = self.take("a field's name")
        name = _string(token["string"]) if token["string"] else token["name"] or token["number"]
        if name in _REFUSED:
            raise self.error(f"{name} {_REFUSED[name]}, and a mapping only reads")
        if name is None or not self.skip(":"):
            raise self.error("expected a field's name and :")
        return name, self.value(depth)

    def _made(self, name: str, maker: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return maker(*arguments)
        except (TypeError, ValueError, ArithmeticError, LookupError, AttributeError, BSONError):
            raise self.error(f"{name} can't be made of that") from None

    def value(self, depth: int) -> Any:
        token = self.take("a value")
        if token["string"]:
            return _string(token["string"])
        if token["pattern"]:
            return Regex(token["pattern"], token["flags"])
        if number := token["number"]:
            is_whole = number.lstrip("+-").isdigit() and len(number) < 21 and abs(int(number)) < 2**63
            return int(number) if is_whole else float(number)
        if token["mark"] == "[":
            return self.items("]", self.value, depth)
        if token["mark"] == "{":
            document = dict(self.items("}", self._member, depth))
            is_wrapper = len(document) == 1 and (name := next(iter(document))) in _EXTENDED
            return self._made(name, json_util.object_hook, document) if is_wrapper else document
        if (name := token["name"]) in _MAKERS and self.skip("("):
            return self._made(name, _MAKERS[name], *self.items(")", self.value, depth))
        if name not in _WORDS:
            self._position = token.start()
            raise self.error(f"expected a value, not {token[0]}")
        return _WORDS[name]


def parse_view(text: str) -> tuple[str, tuple[Document, ...]]:
    """The collection and the stages."""
    parser = _Parser(text)
    call = parser.take("db.collection.aggregate([...]) or db.collection.find(...)", _CALL)
    arguments = parser.items(")", parser.value, 0)
    parser.end()
    stages = arguments
    if call["method"] == "find" and len(arguments) <= 2:
        stages = [{name: x} for name, x in zip(("$match", "$project"), arguments, strict=False) if x != {}]
    elif arguments and isinstance(arguments[0], list):
        stages, *options = arguments
        if any(not isinstance(x, dict) or x.keys() - {"allowDiskUse"} for x in options):
            raise MappingError("the query's options are not supported; make a view in the database for that")
    if not all(
        isinstance(stage, dict) and len(stage) == 1 and next(iter(stage))[:1] == "$" for stage in stages
    ):
        raise MappingError(
            "each stage of the query must be a document with one operator, as in {$match: {...}}"
        )
    return call["bare"] or _string(call["quoted"]), tuple(stages)
