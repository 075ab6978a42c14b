"""A graph whose names and values look like markup, formulas and templates."""

from tests.support.asking import EX, triples_map, write_graph

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
TEXTS = [MARKUP, "=1+1", "{{text}} &amp; more"]
LINK = "javascript:alert(1)"
PREFIX = f"PREFIX : <{EX}> "
NOTES = PREFIX + "SELECT ?note ?text ?link { ?note :text ?text ; :link ?link } ORDER BY ?note"

_ROWS = ", ".join(f"({number}, '{text}', '{LINK}', 'hush')" for number, text in enumerate(TEXTS))
_SCRIPT = f"""
    CREATE TABLE note (id INTEGER PRIMARY KEY, text TEXT NOT NULL, link TEXT NOT NULL, secret TEXT NOT NULL);
    INSERT INTO note VALUES {_ROWS};
"""
_LINKS = f"""[] rr:logicalTable [ rr:tableName "note" ] ; rr:subjectMap [ rr:template "{EX}note/{{id}}" ] ;
    rr:predicateObjectMap [ rr:predicate :link ; rr:objectMap [ rr:column "link" ; rr:termType rr:IRI ] ] ."""
_ONTOLOGY = f"""
    :odd a owl:Ontology ; rdfs:label "{MARKUP}" ; rdfs:comment "{MARKUP}" .
    :Note a owl:Class ; rdfs:label "note" ; rdfs:comment "{MARKUP}" ; rdfs:subClassOf :Writing .
    :Writing a owl:Class ; rdfs:label "{MARKUP}" .
    :Unmapped a owl:Class .
    :text rdfs:subPropertyOf :content .
"""


def write_odd(folder, settings=""):
    notes = triples_map("note", "note/{id}", "Note", text="text", secret="secret")
    return write_graph(folder, _SCRIPT, [notes, _LINKS], _ONTOLOGY, settings)
