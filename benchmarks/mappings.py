"""Writes the R2RML of the benchmark's own data, for whichever server holds a table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class TriplesMap:
    table: str
    kind: str
    subject: str
    properties: Mapping[str, str]
    """Each object is a `column`, a `column^^xsdType` or an IRI's `template/{column}`."""


def write(file: Path, base: str, maps: Iterable[TriplesMap], label_prefix: str = "") -> Path:
    def term(text: str) -> str:
        if "{" in text:
            return f'rr:template "{base}{text}"'
        column, _, datatype = text.partition("^^")
        return f'rr:column "{column}"' + (f" ; rr:datatype xsd:{datatype}" if datatype else "")

    lines = [f"@prefix : <{base}> .", "@prefix rr: <http://www.w3.org/ns/r2rml#> ."]
    lines += ["@prefix xsd: <http://www.w3.org/2001/XMLSchema#> ."]
    for each in maps:
        lines += [
            f":{each.table}-map a rr:TriplesMap ;",
            f'  rr:logicalTable [ rr:tableName "{label_prefix}{each.table}" ] ;',
            *(
                f"  rr:predicateObjectMap [ rr:predicate :{name} ; rr:objectMap [ {term(value)} ] ] ;"
                for name, value in each.properties.items()
            ),
            f"  rr:subjectMap [ {term(each.subject)} ; rr:class :{each.kind} ] .",
        ]
    file.write_text("\n".join(lines) + "\n")
    return file
