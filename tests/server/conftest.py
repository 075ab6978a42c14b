from contextlib import ExitStack

import pytest

from tests.support.people import served, write_people


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Of a server with the default settings."""
    with served(write_people(tmp_path_factory.mktemp("people"))) as client:
        yield client


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:
        yield lambda settings="": stack.enter_context(served(write_people(tmp_path, settings)))
