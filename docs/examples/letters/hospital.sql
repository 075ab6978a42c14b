CREATE TABLE patient (id INTEGER PRIMARY KEY, name TEXT NOT NULL, age INTEGER NOT NULL);
CREATE TABLE letter (id TEXT PRIMARY KEY, patient_id INTEGER NOT NULL REFERENCES patient);

INSERT INTO patient VALUES (1, 'Amina Juma', 78), (2, 'Ben Okafor', 81), (3, 'Clara Weiss', 54), (4, 'Dev Patel', 72);
INSERT INTO letter VALUES ('L1', 1), ('L2', 2), ('L3', 3), ('L4', 4), ('L5', 4);
