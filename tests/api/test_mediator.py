import asyncio
import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyoxigraph as ox
import pytest

from mediator import Mediator, MediatorError
from mediator.errors import DeadlineError, MappingError, QuerySyntaxError
from mediator.terms.term import iri, literal
from mediator.terms.vocabulary import INTEGER
from tests.support.people import AWKWARD, ENDLESS, EX, GRAPH, ITEMS, LABELS, NAMES, PREFIX, SLOW, write_people


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    return write_people(tmp_path_factory.mktemp("people"))


@pytest.fixture(scope="module")
def mediator(config):
    with Mediator(config) as mediator:
        yield mediator


def test_every_view_of_a_result(mediator):
    result = mediator.query(NAMES)
    assert (result.form, result.variables, len(result)) == ("SELECT", ("who", "name", "age"), 3)
    assert list(result)[1] == {"who": EX + "person/2", "name": AWKWARD, "age": None}
    assert next(result.terms()) == (iri(EX + "person/1"), literal("Ada"), literal("36", INTEGER))
    assert result.arrow().schema.types == [pa.string(), pa.string(), pa.int64()]
    assert result.arrow().to_pylist() == list(result)
    assert len(json.loads(result.serialize())["results"]["bindings"]) == 3
    assert result.serialize("csv").startswith("who,name,age\r\n")
    assert repr(result).endswith("(3 rows)")


def test_other_forms_and_sizes(mediator):
    assert [bool(mediator.query(PREFIX + f"ASK {{ ?who :age {age} }}")) for age in (36, 37)] == [True, False]
    assert repr(mediator.query("ASK {}")) == "true"
    assert list(mediator.query("SELECT * {}")) == [{}]
    assert len(list(ox.parse(mediator.query(GRAPH).serialize(), ox.RdfFormat.TURTLE))) == 3
    assert mediator.query(NAMES, default_graphs=[EX + "none"]).arrow().shape == (0, 3)
    assert repr(mediator.query(LABELS)).splitlines()[22:] == ["...", f"({ITEMS:,} rows)"]


def test_streams(mediator):
    sizes = [len(batch) for batch in mediator.stream(LABELS)]
    assert sum(sizes) == ITEMS > sizes[0]
    for _ in range(10):  # more than the source has connections, so each must have been given back
        assert next(mediator.stream(ENDLESS, timeout=30))


def test_files(mediator, tmp_path):
    mediator.export(NAMES, tmp_path / "names.tsv")
    assert (tmp_path / "names.tsv").read_text("utf-8") == mediator.query(NAMES).serialize("tsv")
    mediator.materialize(tmp_path / "all")
    assert len(set(ox.parse(path=tmp_path / "all", format=ox.RdfFormat.N_QUADS))) == ITEMS + 5


def test_errors(mediator):
    with pytest.raises(QuerySyntaxError):
        mediator.query("ASK {")
    with pytest.raises(DeadlineError):
        list(mediator.stream(SLOW, timeout=0.1))
    with pytest.raises(TypeError, match="timeuot"):
        mediator.query(NAMES, timeuot=1)


def test_threads_share_a_mediator(mediator):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: len(mediator.query(NAMES)), range(20))) == {3}


async def test_async_and_blocking_calls_within_a_running_loop(config):
    async with Mediator(config) as mediator:
        results = await asyncio.gather(*(mediator.aquery(NAMES) for _ in range(3)))
        assert [list(result) for result in results] == [list(mediator.query(NAMES))] * 3
        assert sum([len(batch) async for batch in mediator.astream(LABELS)]) == ITEMS
        assert await mediator.aexplain(NAMES) == mediator.explain(NAMES)
        assert [finding for finding in await mediator.acheck() if finding.level == "error"] == []
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(mediator.aquery(SLOW), 0.1)
        running = asyncio.create_task(mediator.aquery(SLOW))
        await asyncio.sleep(0.1)
    for call in (running, mediator.aquery(NAMES)):
        with pytest.raises(MediatorError, match="closed"):
            await call


def test_a_failed_start_leaves_no_thread(tmp_path):
    config = write_people(tmp_path)
    (tmp_path / "people.ttl").write_text("not Turtle")
    before = set(threading.enumerate())
    with pytest.raises(MappingError), Mediator(config):
        pass
    assert [thread for thread in set(threading.enumerate()) - before if thread.name == "mediator"] == []


def test_importing_is_light():
    script = "import sys, mediator, mediator.cli; print({'pyarrow', 'aiohttp', 'duckdb'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
