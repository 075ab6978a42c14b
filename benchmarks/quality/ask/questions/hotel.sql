-- An invented hotel. Rows come from arithmetic on their numbers, so they are the same everywhere.
CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 400) SELECT i FROM n;
CREATE TABLE room_type (id INTEGER PRIMARY KEY, name TEXT, nightly_rate NUMERIC, max_guests INTEGER);
CREATE TABLE room (id INTEGER PRIMARY KEY, room_no TEXT UNIQUE, floor INTEGER, smoking BOOLEAN, type_id INTEGER REFERENCES room_type);
CREATE TABLE amenity (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE room_amenity (room_id INTEGER REFERENCES room, amenity_id INTEGER REFERENCES amenity, PRIMARY KEY (room_id, amenity_id));
CREATE TABLE guest (id INTEGER PRIMARY KEY, full_nm TEXT, dob DATE, sex TEXT, ctry TEXT, loyalty_pts INTEGER);
CREATE TABLE emp (id INTEGER PRIMARY KEY, name TEXT, dept TEXT, wage NUMERIC, start_dt DATE, supervisor_id INTEGER REFERENCES emp);
CREATE TABLE reservation (id INTEGER PRIMARY KEY, guest_id INTEGER REFERENCES guest, room_id INTEGER REFERENCES room,
    check_in DATE, nights INTEGER, amt NUMERIC, channel TEXT, is_cancelled BOOLEAN, taken_by INTEGER REFERENCES emp);

INSERT INTO room_type VALUES (1, 'Single', 70, 1), (2, 'Double', 105, 2), (3, 'Family', 150, 5), (4, 'Junior Suite', 240, 3);
INSERT INTO room SELECT i, 'R' || (100 * (1 + i % 4) + i), 1 + i % 4, i % 7 = 0, 1 + i * i % 11 % 4 FROM n WHERE i <= 30;
INSERT INTO amenity VALUES (1, 'Balcony'), (2, 'Bathtub'), (3, 'Minibar'), (4, 'Sea view');
INSERT INTO room_amenity SELECT r.id, a.id FROM room r, amenity a WHERE (r.id * 5 + a.id) % (a.id + 1) = 0;
INSERT INTO guest SELECT key + 1, value, date('1948-02-11', (key * 1231 % 19000) || ' days'), iif(key % 2, 'M', 'F'),
    substr('ESITJPBRSE', 1 + 2 * (key * key % 7 % 5), 2), key * 337 % 2000
    FROM json_each('["Ines Ortega", "Kenji Sato", "Lucia Ferri", "Mats Lindgren", "Noor Haddad", "Otto Brandt", "Paula Nunes",
    "Ravi Menon", "Sofia Berg", "Tomas Vidal", "Una Kelly", "Vito Greco", "Wanda Kos", "Xavier Roig", "Yara Lopes", "Zeno Conti"]');
INSERT INTO emp VALUES (1, 'Helen Marsh', 'Management', 34, '2012-04-02', NULL), (2, 'Idris Cole', 'Front Desk', 22, '2017-09-11', 1),
    (3, 'Jo Whitaker', 'Front Desk', 17, '2022-01-17', 2), (4, 'Karim Aziz', 'Front Desk', 16.5, '2024-06-03', 2),
    (5, 'Lena Vogt', 'Housekeeping', 19, '2015-03-23', 1), (6, 'Milo Reyes', 'Housekeeping', 14, '2025-02-10', 5),
    (7, 'Nadia Petrov', 'Kitchen', 21, '2020-11-30', 1);
INSERT INTO reservation SELECT i, 1 + (i * i + i / 3) % 47 % 14, 1 + (i * i * 3 + i) % 59 % 27, date('2024-01-01', (i * 419 % 1095) || ' days'),
    1 + i * 5 % 9, 80 + i * 761 % 1901, json_extract('["website", "phone", "agency"]', '$[' || (i * i % 7 % 3) || ']'), i % 8 = 0,
    2 + i * i % 13 % 3 FROM n;
