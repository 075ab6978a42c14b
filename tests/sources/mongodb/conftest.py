import pymongo
import pytest

from tests.support.servers import scratch_database


@pytest.fixture
def url(urls):
    with scratch_database(urls["mongodb"]) as scratch:
        yield scratch


@pytest.fixture
def db(url):
    with pymongo.MongoClient(url) as client:
        yield client.get_default_database()
