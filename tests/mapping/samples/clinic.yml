prefixes:
  ex: http://ex.org/
sources:
  patients: &table
    table: patient
mappings:
  Patient:
    sources: patients
    s: ex:patient/$(id)
    graph: ex:people
    po:
      - [a, ex:Patient]
      - [[ex:name, ex:label], $(first) $(last), fr-CA~lang]
      - [ex:born, $(born), xsd:date]
      - p: ex:sees
        o:
          mapping: Doctor
          condition:
            function: equal
            parameters:
              - [str1, $(doctor), s]
              - [str2, $(id), o]
  Doctor:
    sources:
      - query: |
          SELECT id
          FROM doctor
    s: ex:doctor/$(id)
    po:
      - [ex:ward, Île]
