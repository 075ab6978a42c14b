import gzip
import subprocess
import sys
from pathlib import Path

import pytest

from mediator.errors import MappingError
from mediator.mapping.rdf import is_rdf_file, read_rdf
from mediator.terms.term import iri, literal, tagged
from mediator.terms.vocabulary import DECIMAL, INTEGER, RDF, RDF_TYPE, XSD
from tests.mapping.support import EX, SAMPLES, ex, write

TRIPLE = "<http://ex.org/s> <http://ex.org/p> <http://ex.org/o>"
XML = f'<rdf:RDF xmlns:rdf="{RDF}">\n'
ENTITIES = '<!ENTITY e0 "x">' + "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))


def anonymous(path):
    return {tuple(term and ("_" if term.is_blank else term) for term in quad) for quad in read_rdf(path)}


@pytest.mark.parametrize("name", ["a.ttl", "a.NT", "a.nq", "a.trig", "a.n3", "a.owl", "a.nt.gz"])
def test_text_formats_with_a_byte_order_mark(tmp_path, name):
    data = f"\ufeff{TRIPLE} .\r\n".encode()
    (path := tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    assert is_rdf_file(path)
    assert list(read_rdf(path)) == [(ex("s"), ex("p"), ex("o"), None)]


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.sqlite", "a.gz", "ttl"])
def test_other_files(name):
    assert not is_rdf_file(Path(name))


@pytest.mark.parametrize("name", ["wards.rdf", "wards.jsonld"])
def test_tree_formats(name):
    assert anonymous(SAMPLES / name) == {
        (ex("north"), iri(RDF_TYPE), ex("Ward"), None),
        (ex("north"), ex("name"), tagged("Île\ndu nord", "fr"), None),
        (ex("north"), ex("bed"), "_", None),
        ("_", ex("number"), literal("007", EX + "code"), None),
    }


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1", "windows-1252"])
@pytest.mark.parametrize("name", ["wards.rdf", "clinic-ontology.owl"])
def test_xml_in_its_declared_encoding_with_crlf(tmp_path, name, encoding):
    text = (SAMPLES / name).read_text(encoding="utf-8").replace("UTF-8", encoding).replace("\n", "\r\n")
    (path := tmp_path / name).write_bytes(text.encode(encoding))
    assert anonymous(path) == anonymous(SAMPLES / name)


def test_lexical_forms_stay_as_written(tmp_path):
    path = write(tmp_path, "a.ttl", f'<s> <p> 007, 1.50, "+1"^^<{XSD}int>, "{"é" * 5000}" .')
    assert [quad[2] for quad in read_rdf(path)] == [
        literal("007", INTEGER),
        literal("1.50", DECIMAL),
        literal("+1", XSD + "int"),
        literal("é" * 5000),
    ]


def test_base_and_graphs(tmp_path):
    path = write(tmp_path, "a.trig", "<g> { <#s> <p> <o> }")
    assert next(read_rdf(path))[0] == iri(path.as_uri() + "#s")
    assert next(read_rdf(path, EX))[3] == ex("g")


def test_blank_nodes_differ_between_files_and_not_between_processes(tmp_path):
    first, second = (write(tmp_path, name, "_:a <p> [], _:a .") for name in ("a.ttl", "b.ttl"))
    quads = list(read_rdf(first))
    assert quads[0][0] == quads[1][2] != quads[0][2]
    assert not {quad[2] for quad in quads} & {quad[2] for quad in read_rdf(second)}
    script = (
        "import sys, pathlib, mediator.mapping.rdf as r; print(list(r.read_rdf(pathlib.Path(sys.argv[1]))))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, first], text=True).strip() == str(quads)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ttl", "\n\nex:a ex:b ex:c .", "line 3: The prefix ex: has not been declared"),
        ("a.ttl", f"\n<s> <p> <<( {TRIPLE} )>> .", "line 2: triple terms"),
        ("deep.ttl", "<s> <p> " + "<<( <s> <p> " * 100_000 + "1" + " )>>" * 100_000 + " .", "triple terms"),
        ("a.rdf", XML + '<rdf:Description rdf:about="a b"/>\n</rdf:RDF>', "line 2: .*a b"),
        ("cut.rdf", XML + "<rdf:Description/>", "line 2: not well-formed XML"),
        ("entities.rdf", f"<!DOCTYPE r [{ENTITIES}]>{XML}</rdf:RDF>", "expands to more than"),
        ("external.rdf", f'<!DOCTYPE r [<!ENTITY e SYSTEM "a.txt">]>{XML}</rdf:RDF>', "never fetched"),
        ("a.jsonld", '{"@context": "context.jsonld", "@id": "a"}', "never fetched"),
        ("deep.jsonld", '{"urn:p":' * 20_000 + "1" + "}" * 20_000, "not JSON"),
        ("a.owl", "Prefix(:=<http://ex.org/>)\nOntology()", "functional and Manchester"),
        ("a.ttl.gz", "not compressed", "can't be read"),
        ("empty.owl", "", "the file is empty"),
        ("a.csv", "", "name ends in one of"),
    ],
    ids=lambda value: value[:20],
)
def test_errors(tmp_path, name, text, message):
    with pytest.raises(MappingError, match=f"{name}.*{message}"):
        list(read_rdf(write(tmp_path, name, text)))
