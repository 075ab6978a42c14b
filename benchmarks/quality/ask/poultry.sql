CREATE TABLE farmer (
    farmer_id INTEGER PRIMARY KEY, name TEXT NOT NULL, gender TEXT, age INTEGER, phone TEXT
);
CREATE TABLE farm (
    farm_id INTEGER PRIMARY KEY, name TEXT NOT NULL, county TEXT, acres INTEGER,
    farmer_id INTEGER REFERENCES farmer (farmer_id)
);
CREATE TABLE breed (
    breed_id INTEGER PRIMARY KEY, name TEXT NOT NULL, colour TEXT, country TEXT, weight REAL
);
CREATE TABLE flock (
    flock_id INTEGER PRIMARY KEY, farm_id INTEGER REFERENCES farm (farm_id),
    breed_id INTEGER REFERENCES breed (breed_id), number_of_chickens INTEGER, arrival_date DATE
);
CREATE TABLE disease (
    disease_id INTEGER PRIMARY KEY, name TEXT NOT NULL, symptom TEXT
);
CREATE TABLE veterinarian (
    veterinarian_id INTEGER PRIMARY KEY, name TEXT NOT NULL, town TEXT, phone TEXT
);
CREATE TABLE treatment (
    treatment_id INTEGER PRIMARY KEY, flock_id INTEGER REFERENCES flock (flock_id),
    disease_id INTEGER REFERENCES disease (disease_id),
    veterinarian_id INTEGER REFERENCES veterinarian (veterinarian_id), date DATE, cost INTEGER, deaths INTEGER
);
CREATE TABLE supplier (
    supplier_id INTEGER PRIMARY KEY, name TEXT NOT NULL, town TEXT
);
CREATE TABLE feed (
    feed_id INTEGER PRIMARY KEY, name TEXT NOT NULL, price INTEGER,
    supplier_id INTEGER REFERENCES supplier (supplier_id)
);
CREATE TABLE customer (
    customer_id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT, town TEXT
);
CREATE TABLE sale (
    sale_id INTEGER PRIMARY KEY, farm_id INTEGER REFERENCES farm (farm_id),
    customer_id INTEGER REFERENCES customer (customer_id), product TEXT, quantity INTEGER, price INTEGER,
    date DATE, status TEXT
);
