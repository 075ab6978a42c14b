"""The web page, in Chromium."""

import csv
import re
import socket
import threading
from collections import Counter
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import expect

from mediator.clinic import example_queries
from mediator.server import page as page_files
from mediator.server import routes
from tests.support.asking import EX
from tests.support.odd import LINK, MARKUP, NOTES, PREFIX, TEXTS
from tests.support.people import ENDLESS, Client, served, write_people
from tests.support.vocabularies import write_catalogue

CLINIC = "PREFIX : <https://example.org/clinic#> "
VIEWS = {
    "ask": ".examples",
    "query": ".CodeMirror",
    "plan": ".picture",
    "ontology": ".picture",
    "vocabularies": "form",
}


def shown(page, selector):
    return page.locator(f"{selector} >> visible=true")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def editor_text(page):
    return shown(page, ".CodeMirror").evaluate("element => element.CodeMirror.getValue()")


def write(page, query):
    shown(page, ".CodeMirror").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(query)


def run(page, query):
    write(page, query)
    page.keyboard.press("Control+Enter")


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def column(page, place):
    return shown(page, f"tbody td:nth-child({place})")


def holds_no_markup(page):
    return page.locator("main img, main b, main a[href^='javascript'], #title *").count() == 0


def test_an_example_gets_a_chart_a_reading_and_a_query_to_edit(visit, endpoint, clinic):
    page = visit(endpoint)
    press(page, "How many doctors are there for each hospital?")
    counts = sorted(Counter(doctor.hospital_id for doctor in clinic.records.doctors).values(), reverse=True)
    expect(page.locator(".chart dd")).to_have_text([str(count) for count in counts])
    expect(page.locator(".reading")).to_contain_text("for each hospital")
    first = page.locator(".code").inner_text()

    page.locator(".option").first.click()
    expect(page.locator(".code")).not_to_have_text(first)
    page.locator(".option").first.click()
    expect(page.locator(".code")).to_have_text(first)

    press(page, "Edit")
    expect(shown(page, "#query-view tbody tr")).to_have_count(len(counts))
    assert editor_text(page).strip() == first


def test_every_example_is_answered_and_a_count_is_one_figure(visit, endpoint, clinic):
    page = visit(endpoint)
    expect(page.locator(".examples button")).to_have_count(6)
    for example in page.locator(".examples button").all():
        example.click()
        expect(page.locator(".figure, table")).to_be_visible()
    ask(page, "How many patients are there?")
    expect(page.locator(".figure data")).to_have_text(f"{len(clinic.records.patients):,}")


def test_a_question_that_is_declined_or_fails(visit, endpoint):
    page = visit(endpoint)
    ask(page, "Which hospitals have over 200 beds?")
    expect(page.locator(".warning")).to_contain_text(re.compile("200|beds"))
    ask(page, " ")
    expect(page.get_by_role("alert")).to_have_text("The question is empty")
    page.context.set_offline(True)
    ask(page, "How many patients are there?")
    expect(page.get_by_role("alert")).to_have_text("The server can't be reached.")


def test_the_editor_completes_prefixes_classes_and_properties(visit, endpoint):
    page = visit(endpoint, "query")
    write(page, "")
    hint = page.locator(".CodeMirror-hint-active")
    for typed, offered in (
        ("PREFIX pat", "patient: <https://example.org/clinic/patient/>"),
        ("\nSELECT * { ?x a :Cardiol", ":Cardiologist"),
        (" ; :works", ":worksAt"),
    ):
        page.keyboard.type(typed, delay=20)
        expect(hint).to_have_text(offered)
        page.keyboard.press("Enter")
    assert "PREFIX : <https://example.org/clinic#>" in editor_text(page)
    assert editor_text(page).endswith("?x a :Cardiologist ; :worksAt")


def test_each_query_form_with_errors_and_notices(visit, endpoint, clinic):
    page = visit(endpoint, "query")
    run(page, CLINIC + "SELECT ?age ?patient { ?patient :age ?age }")
    ages = sorted(patient.age for patient in clinic.records.patients)
    press(page, "age")
    press(page, "Next")
    expect(column(page, 1)).to_have_text([str(age) for age in ages[25:50]])
    run(page, CLINIC + "ASK { ?x a :Doctor }")
    expect(page.locator(".figure")).to_have_text("Yes")
    run(page, CLINIC + "CONSTRUCT WHERE { ?x :city ?city }")
    expect(page.locator(".code")).to_contain_text(clinic.records.hospitals[0].city)
    run(page, "SELECT * { ?s ?p }")
    expect(page.get_by_role("alert")).to_contain_text("Line 1, column 18")
    run(page, CLINIC + "SELECT * { ?x a :Patients }")
    expect(page.locator(".warning")).to_have_text(
        "No mapping produces the class :Patients; did you mean :Patient?"
    )
    expect(page.locator(".empty")).to_be_visible()


def test_an_endless_answer_is_stopped_and_said_to_be_partial(visit, tmp_path):
    with served(write_people(tmp_path)) as client:
        page = visit(client, "query")
        run(page, ENDLESS)
        expect(page.locator(".warning")).to_contain_text("only its start")
        expect(page.locator("tbody tr")).to_have_count(25)


def test_the_plan_shows_each_native_query_with_its_rows_and_time(visit, endpoint):
    page = visit(endpoint, "plan")
    run(page, example_queries()["patient-summary"])
    expect(page.locator(".node").last).to_contain_text(re.compile(r"\d rows? · [\d.]+ m?s"))
    languages = {"patients": "MATCH", "results": "$match", "care": "SELECT", "visits": "SELECT"}
    for source, word in languages.items():
        card = page.locator(".card", has=page.locator(".source", has_text=source))
        expect(card.locator(".code")).to_contain_text(word)
        expect(card.locator(".actions")).to_contain_text(re.compile(r"\d rows?[\d.]+ m?s"))
    expect(page.locator(".edge.dashed")).not_to_have_count(0)
    page.get_by_role("button", name="results: show its query").press("Enter")
    expect(page.locator(":focus")).to_contain_text("$match")
    run(page, "SELECT")
    expect(page.get_by_role("alert")).to_contain_text("Line 1")


def test_the_ontology_is_searched_and_leads_to_the_data(visit, endpoint, clinic):
    page = visit(endpoint, "ontology")
    expect(page.locator(".sources .badge")).to_have_text(["up"] * 4)
    colours = page.locator(".node circle").evaluate_all("dots => dots.map(x => getComputedStyle(x).fill)")
    assert len(set(colours)) == 4
    page.get_by_role("searchbox").fill("physician")
    expect(page.locator(".node:not(.dim) .name")).to_have_text(["doctor"])
    page.get_by_role("searchbox").fill("city")
    expect(page.locator(".about h2")).to_have_text("Hospital")
    expect(page.locator(".about mark")).to_have_text("city")
    press(page, "Show its members")
    expect(page.locator("tbody tr")).to_have_count(len(clinic.records.hospitals))


def test_a_large_ontology_is_drawn_around_what_is_searched(visit, tmp_path):
    chain = "".join(f":x{n} a :Kind{n} ; :next :x{n + 1} ." for n in range(40))
    (tmp_path / "data.ttl").write_text(f"@prefix : <{EX}> . {chain}")
    (tmp_path / "mediator.toml").write_text('[sources.data]\nurl = "data.ttl"\n[ask]\nenabled = false')
    with served(tmp_path / "mediator.toml") as client:
        page = visit(client, "ontology")
        page.get_by_role("searchbox").fill("kind 39")
        expect(page.locator(".node[aria-pressed=true] .name")).to_have_text("kind 39")
        assert 1 < page.locator(".node").count() < 40
        expect(page.locator("nav a").first).to_have_text("Query")


def test_a_source_that_is_down_is_shown_with_the_cause(visit, odd):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        page = visit(
            odd(f'[sources.gone]\nurl = "http://127.0.0.1:{unheard.getsockname()[1]}/sparql"'), "ontology"
        )
        expect(page.locator("#health")).to_have_text("1 of 2 sources down")
        expect(page.locator(".sources .badge")).to_have_text(["up", "down"])
        expect(page.locator(".cause")).to_contain_text("gone")


def test_stored_values_and_labels_stay_text(visit, odd):
    page = visit(odd(), "query")
    run(page, NOTES)
    expect(column(page, 2)).to_have_text(TEXTS)
    expect(column(page, 3)).to_have_text([f"<{LINK}>"] * 3)
    assert holds_no_markup(page)
    with page.expect_download() as download:
        press(page, "Download for spreadsheets")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [MARKUP, "'=1+1", TEXTS[2]]
    assert "onerror" not in page.evaluate("JSON.stringify(localStorage)")

    run(page, PREFIX + "SELECT ?text (COUNT(*) AS ?n) { ?x :text ?text } GROUP BY ?text ORDER BY ?text")
    expect(page.locator(".chart dt")).to_have_text(TEXTS)
    run(page, f'SELECT * {{ ?x ?p "{MARKUP}" ')
    expect(page.get_by_role("alert")).to_be_visible()
    page.get_by_role("link", name="Ontology").click()
    expect(page.locator(".about")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Ask").click()
    ask(page, "What is the text of each note?")
    expect(page.locator("#ask-view tbody")).to_contain_text(MARKUP)
    expect(page.locator("#title")).to_have_text(MARKUP)
    assert holds_no_markup(page)


@pytest.fixture
def catalogue(tmp_path, monkeypatch):
    """Where a mirror of LOV's dump would be."""
    monkeypatch.setenv("MEDIATOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MEDIATOR_LOV_URL", (tmp_path / "lov.nq.gz").as_uri())
    yield tmp_path / "lov.nq.gz"
    routes._recommender.cache_clear()


def test_vocabularies_for_a_text(visit, endpoint, catalogue):
    page = visit(endpoint, "vocabularies")
    page.get_by_label("Text").fill("The hotel has rooms for guests.\nEach room has a bed.\nWine is served.")
    page.get_by_label("Topics").fill("2")
    press(page, "Recommend")
    expect(page.get_by_role("alert")).to_contain_text("no catalogue of vocabularies")

    write_catalogue(catalogue)
    press(page, "Recommend")
    expect(page.locator(".cloud")).to_have_count(2)
    expect(page.locator(".ranked h3 code").first).to_have_text("stay")
    expect(page.locator(".reasons").first).to_contain_text("stay:Hotel")
    assert {"hotel", "wine"} <= set(page.locator(".cloud text").all_text_contents())


def test_a_user_signs_in_sees_their_part_and_leaves_nothing_behind(visit, odd):
    client = odd(f'[users.ada]\ntoken = "a-long-enough-token"\nhidden_properties = ["{EX}secret"]')
    page = visit(client, "query")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That token is not known.")
    page.get_by_label("Token").fill("a-long-enough-token")
    page.keyboard.press("Enter")
    press(page, "Run")
    expect(page.locator("tbody tr")).to_have_count(3)
    assert "secret" not in editor_text(page)
    press(page, "Show plan")
    expect(page.locator("#plan-view")).to_contain_text("not shown to a limited user")
    press(page, "Sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0
    challenges = client.send("GET", "/schema", None, {"X-Requested-With": "page"}).headers
    assert challenges.get_all("WWW-Authenticate") == ['Bearer realm="mediator"']


def test_every_view_fits_a_phone_and_is_reached_by_keyboard(visit, endpoint):
    page = visit(endpoint)
    page.set_viewport_size({"width": 360, "height": 740})
    for view, content in VIEWS.items():
        page.get_by_role("link", name=view.title(), exact=True).press("Enter")
        expect(page.locator(f"#{view}-view {content}")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    page.get_by_role("link", name="Query").press("Enter")
    expect(page.get_by_label("SPARQL query").first).to_be_focused()
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(25)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *details):
        pass


def test_plain_yasgui_on_another_origin(visit, clinic, endpoint):
    files = partial(Quiet, directory=Path(page_files.__file__).with_name("static") / "yasgui")
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        config = clinic.config.with_name("cors.toml")
        listed = f'[server]\ncors_origins = ["http://127.0.0.1:{site.server_port}"]'
        config.write_text(f"{clinic.config.read_text()}\n{listed}")
        page = visit(Client(site.server_port))
        page.add_style_tag(url="yasgui.min.css")
        page.add_script_tag(url="yasgui.min.js")
        start = """endpoint => {
            Yasgui.Yasqe.defaults.autocompleters = [];
            window.gui = new Yasgui(document.body, {requestConfig: {endpoint}, yasqe: {autocompleters: []}});
        }"""
        with served(config) as client:
            page.evaluate(start, client.url)
            run(page, CLINIC + "SELECT ?city { ?x :city ?city } ORDER BY ?city")
            expect(column(page, 2)).to_have_text(sorted(x.city for x in clinic.records.hospitals))
            run(page, "SELECT * { ?s ?p }")
            expect(page.locator(".errorResult")).to_contain_text("line 1, column 18")
        page.evaluate("endpoint => void gui.getTab().setEndpoint(endpoint)", endpoint.url)
        run(page, "ASK {}")
        expect(page.locator(".errorResult")).to_contain_text("Failed to fetch")
        site.shutdown()
