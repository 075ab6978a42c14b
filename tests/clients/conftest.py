from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.clinic import loaded_clinic
from tests.support.odd import write_odd
from tests.support.people import served
from tools.services.clients import chromium

PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def clinic(urls, tmp_path_factory):
    with loaded_clinic(urls, tmp_path_factory.mktemp("clinic")) as clinic:
        yield clinic


@pytest.fixture(scope="session")
def endpoint(clinic):
    """A client of the clinic, on the four real servers."""
    with served(clinic.config) as client:
        yield client


@pytest.fixture
def odd(tmp_path):
    """Serves the odd graph, with more settings if given."""
    with ExitStack() as stack:
        yield lambda settings="": stack.enter_context(served(write_odd(tmp_path, settings)))


@pytest.fixture(scope="module")
def browser(endpoint):
    """Playwright keeps an event loop running in this thread, so the clinic is loaded first."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium(), args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a view. A script's error, a breach of the page's policy or a request elsewhere fails the test."""
    faults = []
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.on(
            "console", lambda said: "Content Security Policy" in said.text and faults.append(said.text)
        )
        context.on("request", lambda x: urlsplit(x.url).hostname != "127.0.0.1" and faults.append(x.url))

        def visit(client, view=""):
            page = context.new_page()
            page.goto(f"http://127.0.0.1:{client.port}/#{view}")
            return page

        yield visit
    assert not faults
