"""What is sent for a query. The parts that no constant changes are encoded once."""

from collections.abc import Sequence
from typing import Any

import bson
from bson.raw_bson import RawBSONDocument

from mediator.native.mongodb.probes import Probe
from mediator.native.mongodb.query import MongoQuery, union_with
from mediator.native.mongodb.tables import Document
from mediator.native.mongodb.template import filler
from mediator.sources.mongodb.terms import CODEC


def _encoded(document: Document) -> Any:
    return RawBSONDocument(bson.encode(document, codec_options=CODEC))


class Probing:
    def __init__(self, probes: Sequence[Probe]) -> None:
        self.collection = probes[0].collection if probes else ""
        self.appended: list[Document] = [_encoded(union_with(x.collection, x.pipeline)) for x in probes]
        """Stages for the end of any pipeline."""
        self.alone = probes[0].pipeline + self.appended[1:] if probes else []


class Commands:
    def __init__(self, query: MongoQuery) -> None:
        self.pipeline = filler(query.pipeline, _encoded)
        self.probing = Probing(query.probes)
        self.rests_until = 0.0
        """After a failure, by the event loop's clock."""
