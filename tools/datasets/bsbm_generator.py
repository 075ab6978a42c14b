"""Data of the Berlin SPARQL Benchmark's sizes and distributions. Its words are made up."""

import hashlib
import math
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

TODAY = "2008-06-20"
COUNTRIES = {"US": 40, "GB": 10, "JP": 10, "CN": 10, "DE": 5, "FR": 5, "ES": 5, "RU": 5, "KR": 5, "AT": 5}
_LANGUAGES = np.array(["en", "en", "ja", "zh", "de", "fr", "es", "ru", "kr", "de"])
_TEXTS = "label comment homepage country name mbox_sha1sum offerwebpage title text language"
_WORDS = 90_000

Integers = NDArray[np.int64]


def _schema(columns: str) -> pa.Schema:
    types = (
        dict.fromkeys((*_TEXTS.split(), *(f"propertytex{n}" for n in range(1, 7))), pa.string())
        | dict.fromkeys(("validfrom", "validto", "reviewdate"), pa.timestamp("us"))
        | {"publishdate": pa.date32(), "price": pa.decimal128(10, 2)}
    )
    return pa.schema((name, types.get(name, pa.int32())) for name in columns.split())


_PROPERTIES = " ".join(f"property{kind}{n}" for kind in ("num", "tex") for n in range(1, 7))
SCHEMAS = {
    "producttype": _schema("nr label comment parent publisher publishdate"),
    "productfeature": _schema("nr label comment publisher publishdate"),
    "producer": _schema("nr label comment homepage country publisher publishdate"),
    "product": _schema(f"nr label comment producer {_PROPERTIES} publisher publishdate"),
    "producttypeproduct": _schema("product producttype"),
    "productfeatureproduct": _schema("product productfeature"),
    "vendor": _schema("nr label comment homepage country publisher publishdate"),
    "offer": _schema(
        "nr product producer vendor price validfrom validto deliverydays offerwebpage publisher publishdate"
    ),
    "person": _schema("nr name mbox_sha1sum country publisher publishdate"),
    "review": _schema(
        "nr product producer person reviewdate title text language "
        "rating1 rating2 rating3 rating4 publisher publishdate"
    ),
}


def generate(products: int, seed: int = 0) -> dict[str, pa.Table]:
    generator = _Generator(products, seed)
    generator.add_products(generator.add_types())
    generator.add_offers()
    generator.add_reviews()
    return generator.tables


def _round(number: float) -> int:
    return math.floor(number + 0.5)


class _Generator:
    def __init__(self, products: int, seed: int) -> None:
        self.tables: dict[str, pa.Table] = {}
        self._products = products
        self._random = random = np.random.default_rng(seed)
        letters = random.integers(ord("a"), ord("z") + 1, (_WORDS, 14), np.uint8)
        lengths = random.integers(4, 15, _WORDS)
        self._words = pa.array([bytes(word[:n]).decode() for word, n in zip(letters, lengths, strict=True)])
        self._producers = self._owners(products, 50)

    def add_types(self) -> list[list[tuple[int, range]]]:
        """Returns the path from the root to each leaf: each type on it, with its features."""
        magnitude = math.log10(self._products)
        depth = _round(magnitude / 2) + 1
        last = (2, 4, 8)[_round(1.5 * magnitude + 1) % 3]
        shares = depth * (depth + 1) / 2 - 1
        paths = [[(1, range(0))]]
        parents: list[int | None] = [None]
        features = 0
        for level, children in enumerate([2 * _round(magnitude), *[8] * (depth - 2), last], 1):
            weight = min(level + 1, depth) / shares
            above, paths = paths, []
            for path in above:
                for _ in range(children):
                    parents.append(path[-1][0])
                    own = int(self._random.integers(int(35 * weight), int(75 * weight) + 1))
                    paths.append([*path, (len(parents), range(features + 1, features + 1 + own))])
                    features += own
        self._describe("producttype", len(parents), parent=parents, publisher=[1] * len(parents))
        self._describe("productfeature", features, publisher=[1] * features)
        return paths

    def add_products(self, paths: list[list[tuple[int, range]]]) -> None:
        count, random = self._products, self._random
        self._add_companies("producer", self._producers[-1])
        group = random.choice(3, count, p=[0.4, 0.2, 0.4])
        chances = [(1, 1, 1)] * 3 + [(1, 0.5, 0), (1, 0.25, 0.25), (0, 0, 0.5)]
        properties = {}
        for number, chance in enumerate(chances, 1):
            for kind, values in (("num", self._half_normal(count, 2000)), ("tex", self._text(count, 3, 15))):
                present = random.random(count) < np.array(chance)[group]
                properties[f"property{kind}{number}"] = pc.if_else(present, values, None)
        owners = {"producer": self._producers, "publisher": self._producers}
        self._describe("product", count, comment=self._text(count, 50, 150), **owners, **properties)
        types: list[tuple[int, int]] = []
        features: list[tuple[int, int]] = []
        for product, leaf in enumerate(self._half_normal(count, len(paths)), 1):
            for product_type, own in paths[leaf - 1]:
                types.append((product, product_type))
                features += [(product, own[n]) for n in np.flatnonzero(random.random(len(own)) < 0.25)]
        for name, links in (("producttype", types), ("productfeature", features)):
            left, right = zip(*links, strict=True)
            self._add(f"{name}product", product=left, **{name: right})

    def add_offers(self) -> None:
        count, random = 20 * self._products, self._random
        vendors = self._owners(count, 2000)
        self._add_companies("vendor", vendors[-1])
        published = self._days_ago(count, 0, 97)
        self._add(
            "offer",
            **self._about_products(count),
            vendor=vendors,
            price=[f"{cents / 100:.2f}" for cents in random.integers(500, 1_000_001, count)],
            validfrom=published - random.integers(0, 91, count),
            validto=published + random.integers(7, 91, count),
            deliverydays=1 + random.binomial(6, 0.4, count),
            offerwebpage=[f"http://www.vendor{vendor}.com/offer{n}/" for n, vendor in enumerate(vendors, 1)],
            publisher=vendors,
            publishdate=published,
        )

    def add_reviews(self) -> None:
        count, random = 10 * self._products, self._random
        authors = self._owners(count, 20)
        people = authors[-1]
        sites = self._owners(count, 10_000)[np.searchsorted(authors, np.arange(1, people + 1))]
        countries = self._countries(people)
        self._add(
            "person",
            nr=range(1, people + 1),
            name=pc.utf8_title(self._text(people, 1, 2)),
            mbox_sha1sum=[hashlib.sha1(random.bytes(8)).hexdigest() for _ in range(people)],
            country=np.array(list(COUNTRIES))[countries],
            publisher=sites,
            publishdate=self._days_ago(people, 0, 365),
        )
        age = random.integers(0, 366, count)
        self._add(
            "review",
            **self._about_products(count),
            **{
                f"rating{n}": pa.array(random.integers(1, 11, count), mask=random.random(count) >= 0.7)
                for n in range(1, 5)
            },
            person=authors,
            reviewdate=np.datetime64(TODAY) - age,
            title=self._text(count, 4, 15),
            text=self._text(count, 50, 200),
            language=_LANGUAGES[countries[authors - 1]],
            publisher=sites[authors - 1],
            publishdate=np.datetime64(TODAY) - random.integers(0, age + 1),
        )

    def _add(self, table: str, **columns: Any) -> None:
        schema = SCHEMAS[table]
        arrays = [pa.array(columns[field.name]).cast(field.type) for field in schema]
        self.tables[table] = pa.table(arrays, schema=schema)

    def _describe(self, table: str, count: int, **columns: Any) -> None:
        usual = {
            "nr": range(1, count + 1),
            "label": self._text(count, 1, 3),
            "comment": self._text(count, 20, 50),
            "publishdate": self._days_ago(count, 365, 2900),
        }
        self._add(table, **usual | columns)

    def _add_companies(self, table: str, count: int) -> None:
        numbers = range(1, count + 1)
        homepages = [f"http://www.{table}{n}.com/" for n in numbers]
        countries = np.array(list(COUNTRIES))[self._countries(count)]
        self._describe(table, count, homepage=homepages, country=countries, publisher=numbers)

    def _about_products(self, count: int) -> dict[str, Any]:
        products = (self._normal(count) + 2) * self._products // 4
        chosen = products.astype(np.int64)
        return {"nr": range(1, count + 1), "product": chosen + 1, "producer": self._producers[chosen]}

    def _owners(self, count: int, mean: int) -> Integers:
        """The owner of each of `count` things, numbered from 1, with about `mean` things each."""
        sizes = np.maximum(1, self._random.normal(mean, mean / 3, count).round())
        return np.searchsorted(sizes.cumsum(), np.arange(count), side="right") + 1

    def _normal(self, count: int) -> NDArray[np.float64]:
        """Cut at two deviations."""
        values = self._random.standard_normal(2 * count + 50)
        return values[abs(values) < 2][:count]

    def _half_normal(self, count: int, highest: int) -> Integers:
        return (abs(self._normal(count)) / 2 * highest).astype(np.int64) + 1

    def _countries(self, count: int) -> Integers:
        return self._random.choice(len(COUNTRIES), count, p=np.array(list(COUNTRIES.values())) / 100)

    def _days_ago(self, count: int, least: int, most: int) -> NDArray[np.datetime64]:
        return np.datetime64(TODAY) - self._random.integers(least, most + 1, count)

    def _text(self, count: int, fewest: int, most: int) -> pa.Array:
        offsets = np.append(0, self._random.integers(fewest, most + 1, count).cumsum())
        words = self._words.take(self._random.integers(0, _WORDS, offsets[-1]))
        return pc.binary_join(pa.ListArray.from_arrays(offsets, words), " ")
