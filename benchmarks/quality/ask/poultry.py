"""A small, seeded database of Kenyan poultry farms. Its people and businesses are invented."""

import sqlite3
from datetime import date, timedelta
from pathlib import Path
from random import Random

Rows = list[tuple[object, ...]]

_WOMEN = "Amina Hassan, Grace Wanjiru, Mary Achieng, Faith Chebet, Zawadi Mwende, Halima Said, Esther Njeri"
_MEN = """Juma Otieno, Peter Kamau, David Kiprop, Baraka Mutua, John Omondi, Ali Bakari, Samuel Wafula,
    Musa Karisa"""
_FARMS = """Tumaini, Upendo, Neema, Jitegemee, Mavuno, Faraja, Imani, Bahati, Pwani, Kilele, Mwangaza, Tausi,
    Fanaka, Riziki, Nuru, Maendeleo, Kijiji, Zuhura, Almasi, Subira"""
_CUSTOMERS = """Serengeti, Malaika, Jambo, Uhuru, Karibu, Tembo, Simba, Twiga, Kifaru, Nyota, Bahari, Safina,
    Harambee, Umoja, Pendo, Lulu, Zahabu, Fahari"""
_COUNTIES = ("Kiambu", "Machakos", "Kakamega", "Kilifi", "Bungoma")
_TOWNS = ("Nairobi", "Mombasa", "Kisumu", "Eldoret", "Thika")
_PRICES = {"eggs": (350, 480), "meat": (500, 800), "chicks": (90, 150), "manure": (200, 340)}
_FIXED: dict[str, Rows] = {
    "breed": [
        ("Kuroiler", "brown", "India", 3.5),
        ("Leghorn", "white", "Italy", 2.0),
        ("Kenbro", "red", "Kenya", 3.0),
        ("Sasso", "red", "France", 3.2),
        ("Australorp", "black", "Australia", 3.8),
        ("Sussex", "white", "England", 3.6),
        ("Kuchi", "black", "Kenya", 2.4),
    ],
    "disease": [
        ("Newcastle", "coughing"),
        ("Gumboro", "diarrhoea"),
        ("pox", "sores"),
        ("typhoid", "fever"),
        ("cholera", "diarrhoea"),
        ("influenza", "coughing"),
    ],
    "veterinarian": [
        ("Rehema Ndungu", "Nairobi", "0700 000 201"),
        ("James Barasa", "Kisumu", "0700 000 202"),
        ("Lucy Atieno", "Kisumu", "0700 000 203"),
        ("Omar Salim", "Mombasa", "0700 000 204"),
        ("Paul Maina", "Thika", "0700 000 205"),
        ("Ruth Jepkoech", "Eldoret", "0700 000 206"),
    ],
    "supplier": [("Mkombozi", "Nairobi"), ("Shibe", "Thika"), ("Ziwani", "Kisumu"), ("Nafuu", "Nairobi")],
    "feed": [
        ("maize", 2800, 1),
        ("wheat", 3400, 1),
        ("millet", 3100, 2),
        ("sorghum", 2500, 2),
        ("fish", 5200, 3),
        ("sunflower", 3900, 1),
        ("bran", 1500, 2),
        ("salt", 900, 1),
    ],
}


def write(file: Path) -> None:
    connection = sqlite3.connect(file)
    connection.executescript(Path(__file__).with_suffix(".sql").read_text("utf-8"))
    for table, rows in (_FIXED | _drawn(Random(8))).items():
        numbered = [(number, *row) for number, row in enumerate(rows, 1)]
        connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(numbered[0]))})", numbered)
    connection.commit()
    connection.close()


def _drawn(dice: Random) -> dict[str, Rows]:
    """Keys are drawn from all but the last few rows, so that questions with "no" and "never" have answers."""
    pick, number = dice.choice, dice.randint

    def day() -> str:
        return (date(2023, 1, 1) + timedelta(days=dice.randrange(1096))).isoformat()

    def sale() -> tuple[object, ...]:
        product, status = pick(list(_PRICES)), "unpaid" if dice.random() < 0.07 else "paid"
        return number(1, 18), number(1, 16), product, number(5, 400), number(*_PRICES[product]), day(), status

    people = [(name, "female") for name in _names(_WOMEN)] + [(name, "male") for name in _names(_MEN)]
    dice.shuffle(people)
    ages, acres = dice.sample(range(23, 72), len(people)), dice.sample(range(1, 45), 20)
    return {
        "farmer": [(*person, ages[i], f"0700 000 1{i:02}") for i, person in enumerate(people)],
        "farm": [(name, pick(_COUNTIES), acres[i], number(1, 13)) for i, name in enumerate(_names(_FARMS))],
        "flock": [(number(1, 19), number(1, 6), 10 * size, day()) for size in dice.sample(range(5, 250), 48)],
        "treatment": [
            (number(1, 48), number(1, 5), number(1, 5), day(), 50 * cost, max(0, number(-15, 40)))
            for cost in dice.sample(range(10, 240), 60)
        ],
        "customer": [
            (name, pick(("hotel", "school", "shop", "hospital")), pick(_TOWNS)) for name in _names(_CUSTOMERS)
        ],
        "sale": [sale() for _ in range(160)],
    }


def _names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",")]
