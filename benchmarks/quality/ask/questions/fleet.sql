-- An invented haulage firm. Rows come from arithmetic on their numbers, so they are the same everywhere.
CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400) SELECT i FROM n;
CREATE TABLE Depot (DepotID INTEGER PRIMARY KEY, DepotName TEXT, State TEXT);
CREATE TABLE Driver (DriverID INTEGER PRIMARY KEY, Name TEXT, BirthDate DATE, LicenseExpiry DATE, HazmatCertified TEXT,
    DepotID INTEGER REFERENCES Depot);
CREATE TABLE Vehicle (VehicleID INTEGER PRIMARY KEY, Plate TEXT UNIQUE, Make TEXT, ModelYear INTEGER, FuelType TEXT, Mileage INTEGER,
    Insured BOOLEAN, DepotID INTEGER REFERENCES Depot);
CREATE TABLE Trip (TripID INTEGER PRIMARY KEY, DriverID INTEGER REFERENCES Driver, VehicleID INTEGER REFERENCES Vehicle,
    TripDate DATE, Origin TEXT, Dest TEXT, DistanceKm INTEGER, FuelCost NUMERIC, TollCost NUMERIC);
CREATE TABLE Defect (DefectID INTEGER PRIMARY KEY, VehicleID INTEGER REFERENCES Vehicle, Descr TEXT, Severity TEXT,
    ReportedOn DATE, FixedOn DATE, RepairCost NUMERIC);

INSERT INTO Depot VALUES (1, 'Eastgate', 'OH'), (2, 'Lone Pine', 'TX'), (3, 'Bayside', 'CA'), (4, 'Red River', 'TX');
INSERT INTO Driver SELECT key + 1, value, date('1961-07-19', (key * 2741 % 14000) || ' days'), date('2026-05-01', (key * 97) || ' days'),
    iif(key % 3, 'N', 'Y'), 1 + key * key % 7 % 4
    FROM json_each('["Al Romero", "Bea Foster", "Cal Nguyen", "Dee Walker", "Ed Kowalski", "Fay Jensen", "Gus Alvarez",
    "Hana Brooks", "Ian Doyle", "Joy Mensah", "Kurt Weber"]');
INSERT INTO Vehicle SELECT i, 'TRK' || (400 + 7 * i), json_extract('["Volvo", "Scania", "Kenworth"]', '$[' || (i * i % 5 % 3) || ']'),
    2012 + i * 5 % 13, iif(i % 5, 'diesel', 'electric'), 20000 + i * 37171 % 480000, i % 6 > 0, 1 + i * i % 11 % 4 FROM n WHERE i <= 20;
INSERT INTO Trip SELECT i, 1 + (i * i + i / 2) % 43 % 10, 1 + (i * i * 7 + i) % 61 % 18, date('2024-01-01', (i * 523 % 1095) || ' days'),
    json_extract('["Dallas", "Fresno", "Toledo", "Tulsa"]', '$[' || (i % 4) || ']'),
    json_extract('["Dallas", "Fresno", "Toledo", "Tulsa"]', '$[' || ((i + 1 + i / 4 % 3) % 4) || ']'),
    150 + i * 811 % 2803, 60 + i * 277 % 900, i * 13 % 80 FROM n;
INSERT INTO Defect SELECT i, 1 + i * i % 23 % 16,
    json_extract('["Worn brake pads", "Cracked windshield", "Oil leak", "Brake light out", "Flat tire"]', '$[' || (i % 5) || ']'),
    substr('LMH', 1 + i * i % 7 % 3, 1), date('2024-01-01', (i * 17) || ' days'),
    iif(i % 4, date('2024-01-01', (i * 17 + i % 9) || ' days'), NULL), 40 + i * 313 % 1500 FROM n WHERE i <= 60;
