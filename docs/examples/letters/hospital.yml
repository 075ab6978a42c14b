prefixes:
  ex: https://example.org/hospital/
  document: https://example.org/text/document/

mappings:
  patient:
    sources: [{table: patient}]
    s: ex:patient/$(id)
    po:
      - [a, ex:Patient]
      - [ex:name, $(name)]
      - [ex:age, $(age)]
  letter:
    sources: [{table: letter}]
    s: ex:patient/$(patient_id)
    po:
      - [ex:hasDocument, document:$(id)~iri]  # the IRI that `extract` gives the record with this id
