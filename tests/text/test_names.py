import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mediator.text.english import singular, stem
from mediator.text.names import label, labels, pieces


@pytest.mark.parametrize(
    "name",
    [
        *("order_date", "orderDate", "OrderDate", "ORDER_DATE", "order.date", "order-date"),
        *(" Order  Date ", "orderdate", "ORDERDATE", "order_dt", "ORDR_DT", "__order__date"),
    ],
)
def test_every_style_gives_the_same_label(name):
    assert label(name) == "order date"


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("HTTPServerURLs", "http server urls"),
        ("address2", "address 2"),
        ("Q1_sales", "q1 sales"),
        ("HbA1c", "hba1c"),
        ("dose_24h", "dose 24h"),
        ("2ndLine", "2nd line"),
        ("urine_pH", "urine ph"),
        ("dateofadmission", "date of admission"),
        ("isactive", "is active"),
        ("totamt", "total amount"),
        ("invoice#", "invoice number"),
        ("room_no", "room number"),
        ("no_show", "no show"),
        ("num_beds", "number of beds"),
        ("LName", "last name"),
        ("Größe", "größe"),
        ("имяКлиента", "имя клиента"),
        ("患者_名前", "患者 名前"),
        ("???", "???"),
    ],
)
def test_labels(name, wanted):
    assert label(name) == wanted


@pytest.mark.parametrize(
    "word", ["therapist", "creatinine", "heparin", "carpal", "lipid", "paid", "notable", "opioid", "warfarin"]
)
def test_words_stay_whole(word):
    assert label(word, ["patients", "lipoproteins", "payments", "operations"]) == word


@pytest.mark.parametrize(
    ("name", "context", "wanted"),
    [
        ("pat_id", ["visits", "patients"], "patient id"),
        ("patid", ["visits", "patients"], "patient id"),
        ("wName", ["wards"], "ward name"),
        ("phys_phone", ["physicians"], "physician phone"),
        ("fname", ["files"], "file name"),
        ("p_id", ["visits", "patients", "physicians"], "p id"),
        ("e_mail", ["employees"], "e mail"),
        ("car_park", ["cardiologists"], "car park"),
    ],
)
def test_nearby_names_spell_out_short_forms(name, context, wanted):
    assert label(name, context) == wanted


def test_siblings_settle_a_reading():
    assert labels(["fname", "lname"], ["faculty"]) == ["first name", "last name"]
    assert labels(["lat", "long"]) == ["latitude", "longitude"]
    assert labels(["short", "long"]) == ["short", "long"]


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("wagonjwa", ["jina_la_mgonjwa", "tarehe_ya_kuzaliwa", "idara", "hongera", "bidhaa", "namba"]),
        ("Kunden", ["kunden_nr", "nachname", "geburtsdatum", "postleitzahl", "bestellwert", "art"]),
    ],
)
def test_other_languages_are_only_cut(table, names):
    assert labels(names, [table]) == [name.replace("_", " ") for name in names]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.text(min_size=1), max_size=4), st.lists(st.text(), max_size=3))
def test_any_name_gets_a_label(names, context):
    made = labels(names, context)
    assert len(made) == len(names)
    assert all(made)


def test_pieces_expand_nothing():
    assert pieces("custQty_firstname2") == ["cust", "qty", "firstname", "2"]


def test_stems_and_singulars():
    assert stem("Cities") == stem("city")
    plurals = ["cities", "movies", "addresses", "houses", "boxes", "status", "analysis"]
    assert " ".join(map(singular, plurals)) == "city movie address house box status analysis"
