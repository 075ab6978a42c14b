import gzip

import pyoxigraph as ox
import pytest

PREFIXES = """
    @prefix dcat: <http://www.w3.org/ns/dcat#> . @prefix dct: <http://purl.org/dc/terms/> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    @prefix vann: <http://purl.org/vocab/vann/> . @prefix voaf: <http://purl.org/vocommons/voaf#> .
"""
VOCABULARIES = {
    "stay": ("Hotels, rooms and other accommodation.", 0, "Hotel Room Bed Guest"),
    "menu": ("Food and drink.", 0, "Restaurant Wine Breakfast"),
    "folk": ("People and their names.", 40, "Person Address"),
    "kin": ("People and their names.", 0, "Person Address"),
    "rock": ("Geology and its development.", 0, "Mineral Stratum"),
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIATOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MEDIATOR_LOV_URL", (tmp_path / "no-mirror").as_uri())
    return tmp_path / "cache" / "vocabularies"


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory):
    """In the form of LOV's full dump: the catalogue, then a graph for each vocabulary."""
    trig = PREFIXES
    for prefix, (description, datasets, names) in VOCABULARIES.items():
        uri = f"http://example.org/{prefix}"
        classes = " ".join(f"<{uri}#{name}> a owl:Class ." for name in names.split())
        trig += f"""
            <{uri}> a voaf:Vocabulary ; dct:title "{prefix}" ; dct:description "So"@de, "{description}"@en ;
                vann:preferredNamespacePrefix "{prefix}" ; vann:preferredNamespaceUri "{uri}#" ;
                voaf:reusedByDatasets {datasets} .
            <{uri}> {{ {classes} }}
        """
    path = tmp_path_factory.mktemp("catalogue") / "lov.nq.gz"
    path.write_bytes(
        gzip.compress(ox.serialize(ox.parse(trig, ox.RdfFormat.TRIG), format=ox.RdfFormat.N_QUADS))
    )
    return path
