"""A small catalogue of vocabularies."""

import gzip

import pyoxigraph as ox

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


def write_catalogue(path):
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
    path.write_bytes(
        gzip.compress(ox.serialize(ox.parse(trig, ox.RdfFormat.TRIG), format=ox.RdfFormat.N_QUADS))
    )
    return path
