import gzip
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from mediator.errors import ConfigError
from mediator.modeling.recommend import Recommender


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The file that a server on loopback gives as the dump."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("MEDIATOR_LOV_URL", f"http://127.0.0.1:{server.server_port}/dump.gz")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "dump.gz"
        server.shutdown()


def best():
    return Recommender().for_text("hotel", method="lov-es").vocabularies[0].prefix


def test_the_dump_is_downloaded_once_and_its_bad_lines_do_no_harm(mirror, catalogue):
    bad = b'<http://example.org/a b> <http://purl.org/dc/terms/title> "never closed\n'
    mirror.write_bytes(gzip.compress(bad + gzip.decompress(catalogue.read_bytes())))
    assert best() == "stay"
    mirror.unlink()
    assert best() == "stay"


@pytest.mark.parametrize(
    "reply",
    [
        None,
        b"",
        b"<html>Please log in</html>",
        gzip.compress(b"<html>Please log in</html>"),
        gzip.compress(b"x" * 99)[:-9],
    ],
    ids=["absent", "empty", "a page", "a compressed page", "cut short"],
)
def test_a_failed_download_says_how_to_get_a_catalogue_and_keeps_nothing(mirror, cache, reply):
    if reply is not None:
        mirror.write_bytes(reply)
    with pytest.raises(ConfigError, match=r"Get https://\S+/lov\.nq\.gz .* --catalogue"):
        best()
    assert not list(cache.iterdir())
