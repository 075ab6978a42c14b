import pytest

from tests.support.vocabularies import write_catalogue


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIATOR_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MEDIATOR_LOV_URL", (tmp_path / "no-mirror").as_uri())
    return tmp_path / "cache" / "vocabularies"


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory):
    return write_catalogue(tmp_path_factory.mktemp("catalogue") / "lov.nq.gz")
