"""Which tests make up each row of the page."""

from typing import NamedTuple

PATHS = ("tests/conformance", "tests/sparql/test_w3c_syntax.py", "tests/server/test_w3c_protocol.py")


class Suite(NamedTuple):
    name: str
    source: str
    pattern: str
    """For the start of `Outcome.test`. A test belongs to the first suite that matches."""


_RDF, _TABLE = "RDF file", "PostgreSQL table behind a mapping"
_SERVERS = {"postgresql": "PostgreSQL", "mysql": "MySQL", "mongodb": "MongoDB", "neo4j": "Neo4j"}
_SQL = {kind: _SERVERS[kind] for kind in ("postgresql", "mysql")}
_GTFS = {**_SERVERS, "xr2rml": "MongoDB, by the xR2RML mapping", "spread": "spread over all four"}
_EXAMPLE = r"test_obda_examples\.test_(query|whole_graph)\["

STANDARDS = (
    *(
        Suite(f"SPARQL 1.{minor} query evaluation", source, rf"test_\w+\.test_from_{test}\[sparql1{minor}")
        for minor in (0, 1)
        for source, test in (
            (_RDF, "a_file"),
            (_TABLE, "a_table"),
            ("another SPARQL endpoint", "an_endpoint"),
        )
    ),
    Suite("SPARQL syntax: good queries accepted", "", r"test_w3c_syntax\.test_good"),
    Suite("SPARQL syntax: bad queries refused", "", r"test_w3c_syntax\.test_bad"),
    Suite("SPARQL result formats", _RDF, r"test_result_formats\."),
    Suite("SPARQL federation", "SPARQL endpoints", r"test_federation\.test_service\["),
    Suite("SPARQL protocol: queries", _RDF, r"test_w3c_protocol\.(?!.*/(bad_|bad_multiple_)?update)"),
    Suite("SPARQL updates refused (syntax and protocol)", "", r"test_w3c_(syntax|protocol)\."),
    *(Suite("R2RML", name, rf"test_r2rml\.test_case\[(?!legacy/).*{kind}") for kind, name in _SQL.items()),
    Suite("RML-Core", "JSON files", r"test_rml\.test_case\[core/"),
    *(
        Suite("Legacy RML", f"{kind} files", rf"test_rml\.test_case\[legacy/.*-{kind}")
        for kind in ("CSV", "JSON")
    ),
    *(Suite("Legacy RML", name, rf"test_r2rml\.test_case\[legacy/.*-{name}") for kind, name in _SQL.items()),
)

PROJECTS = (
    *(
        Suite("GTFS-Madrid, scale 1", name, rf"test_gtfs\.test_query\[{kind}-")
        for kind, name in _GTFS.items()
    ),
    Suite("GTFS-Madrid, q6 and q16 with other constants", "all six of these", r"test_gtfs\.test_other"),
    *(
        Suite("BSBM, 100 products", name, rf"test_bsbm\.test_template\[{kind}-")
        for kind, name in _SERVERS.items()
    ),
    Suite("NPD, `.obda` mapping", "PostgreSQL", r"test_npd\.test_query\[obda-"),
    Suite("NPD, R2RML mapping", "PostgreSQL", r"test_npd\.test_query\[r2rml-"),
    Suite("NPD: queries that need no anonymous individuals", "", r"test_npd\.test_no_answer"),
    Suite("Ontop's two databases", "MySQL and PostgreSQL", _EXAMPLE + r"two_databases[-\]]"),
    Suite("Ontop's two databases, joint mapping", "PostgreSQL in place of Teiid", _EXAMPLE + "two_databases"),
    Suite("Ontop's SQL and JSON", "PostgreSQL views in place of Dremio's", _EXAMPLE + "sql_and_json"),
    Suite("Ontop's patients", "PostgreSQL in place of H2", _EXAMPLE + "patients"),
    Suite("Ontop's university, nine variants", "PostgreSQL in place of H2", _EXAMPLE),
    Suite("Ontop's university: the published graph", "PostgreSQL", r"test_obda_examples\.test_graph_equals"),
)
