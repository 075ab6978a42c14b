"""The Berlin SPARQL Benchmark: its tables, mapping and query templates, and parameters to fill them with.

parameters = Parameters(public_tables())
sparql = templates("explore")[1].sparql(parameters.draw(templates("explore")[1]))
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path
from random import Random

import pyarrow as pa
import pyarrow.csv

from tools.datasets import bsbm_generator
from tools.datasets.bsbm_generator import COUNTRIES, SCHEMAS, TODAY
from tools.datasets.files import public, unpacked
from tools.datasets.loading import ForeignKey, TableData

INSTANCES = "http://www4.wiwiss.fu-berlin.de/bizer/bsbm/v01/instances/"
Value = int | str | date
Values = Mapping[str, Value]

_REFERENCES = {
    "producttypeproduct": ("product", "producttype"),
    "productfeatureproduct": ("product", "productfeature"),
    "offer": ("product", "producer", "vendor"),
    "review": ("product", "producer", "person"),
}
_INDEXES = {"product": (("producer",),)}


def tables(products: int, seed: int = 0) -> list[TableData]:
    """Generated data, with the keys of the benchmark's schema."""
    return _with_keys(bsbm_generator.generate(products, seed))


def public_tables(products: int = 100) -> list[TableData]:
    """The output of the benchmark's own generator, for 100 or 1,000 products."""
    folder = unpacked(f"bsbm/data/bsbm-{products}.tar.gz") / f"bsbm-{products}" / "csv"

    def read(name: str) -> pa.Table:
        options = pyarrow.csv.ConvertOptions(column_types=SCHEMAS[name], strings_can_be_null=True)
        return pyarrow.csv.read_csv(folder / f"{name}.csv", convert_options=options)

    return _with_keys({name: read(name) for name in SCHEMAS})


def _with_keys(rows: Mapping[str, pa.Table]) -> list[TableData]:
    def table(name: str) -> TableData:
        references = _REFERENCES.get(name, ())
        key = ("nr",) if "nr" in SCHEMAS[name].names else references
        foreign_keys = tuple(ForeignKey((target,), target, ("nr",)) for target in references)
        return TableData(name, rows[name], key, foreign_keys, _INDEXES.get(name, ()))

    return [table(name) for name in SCHEMAS]


def mapping(file: Path, label_prefix: str = "") -> Path:
    """Writes Chaloupka's mapping to `file`, with its columns in lower case, as the tables here have them."""
    text = public("bsbm/mappings/chaloupka.r2rml.ttl").read_text(encoding="utf-8-sig")
    text = re.sub(r'(rr:(?:column|child)\s+")(\w+)', lambda found: found[1] + found[2].lower(), text)
    file.write_text(re.sub(r'rr:tableName\s+"', rf"\g<0>{label_prefix}", text))
    return file


@dataclass(frozen=True)
class Template:
    text: str
    kinds: Mapping[str, str]
    """The kind of each parameter, in the benchmark's words."""

    def sparql(self, values: Values) -> str:
        text = self.text
        for name, kind in self.kinds.items():
            text = text.replace(f"%{name}%", _written(kind, values[name]))
        return text


def _written(kind: str, value: Value) -> str:
    if kind == "CountryURI":
        return f"<http://downlode.org/rdf/iso-3166/countries#{value}>"
    if isinstance(value, datetime):
        return f'"{value.isoformat()}"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
    entity = re.match(r"(\w+?)(?:Range)?URI", kind)
    return f"<{INSTANCES}{entity[1]}{value}>" if entity else str(value)


def _folder(use_case: str) -> Path:
    return unpacked("bsbm/bsbm-queries.tar.gz") / "bsbm-queries" / use_case


@cache
def templates(use_case: str) -> dict[int, Template]:
    """The queries of `explore`, `explore-sql` (whose parameters are written `@Name@`) or `bi`, by number."""
    found = {}
    for description in _folder(use_case).glob("query*desc.txt"):
        number = int(re.sub(r"\D", "", description.name))
        kinds = dict(re.findall(r"(\w+)=(\w+)", description.read_text()))
        del kinds["QueryType"]
        found[number] = Template(description.with_name(f"query{number}.txt").read_text(), kinds)
    return dict(sorted(found.items()))


def mix(use_case: str) -> list[int]:
    """The numbers of the queries in one query mix."""
    return [int(number) for number in (_folder(use_case) / "querymix.txt").read_text().split()]


class Parameters:
    """Draws values that fit a data set."""

    def __init__(self, data: Sequence[TableData], seed: int = 0) -> None:
        rows = {table.name: table.rows for table in data}

        def pairs(table: str, *columns: str) -> list[tuple[int, int]]:
            return list(zip(*(rows[table][column].to_pylist() for column in columns), strict=True))

        self._random = Random(seed)
        self._counts = {f"{name.title()}URI": len(table) for name, table in rows.items()}
        labels = rows["product"]["label"].to_pylist()
        self._words = sorted({word for label in labels for word in label.split()})
        depths: dict[int | None, int] = {None: -1}
        self._levels: dict[int, list[int]] = defaultdict(list)
        for product_type, parent in sorted(pairs("producttype", "nr", "parent")):
            depths[product_type] = depths[parent] + 1
            self._levels[depths[product_type]].append(product_type)
        types = pairs("producttypeproduct", "product", "producttype")
        leaves = {product: type_ for product, type_ in types if depths[type_] == len(self._levels) - 1}
        features = defaultdict(set)
        for product, feature in pairs("productfeatureproduct", "product", "productfeature"):
            features[leaves[product]].add(feature)
        self._leaves = [(leaf, sorted(found)) for leaf, found in sorted(features.items()) if len(found) >= 3]

    def draw(self, template: Template) -> dict[str, Value]:
        random = self._random
        leaf, fitting = random.choice(self._leaves)
        features = random.sample(fitting, 3)
        first_month = date(2007, 6, 20) + timedelta(random.randrange(309))

        def value(kind: str) -> Value:
            match kind.split("_"):
                case ["ProductTypeURI"]:
                    return leaf
                case ["ProductFeatureURI"]:
                    return features.pop()
                case ["ProductTypeRangeURI", first_level, *_]:
                    return random.choice(self._levels[random.randrange(int(first_level), len(self._levels))])
                case ["ProductPropertyNumericValue"]:
                    return random.randint(1, 500)
                case ["CountryURI"]:
                    return random.choices(list(COUNTRIES), list(COUNTRIES.values()))[0]
                case ["CurrentDate"]:
                    return datetime.fromisoformat(TODAY)
                case ["Dictionary1"]:
                    return str(random.choice(self._words))
                case ["ConsecutiveMonth", months]:
                    return first_month + timedelta(28 * int(months))
            return random.randint(1, self._counts[kind])

        return {name: value(kind) for name, kind in template.kinds.items()}
