import asyncio
from contextlib import ExitStack

import pytest

from mediator.config import SourceConfig
from mediator.server import backlog
from tests.support.given import PROLOGUE, Given, Setting
from tests.support.people import served, target

SOURCE = SourceConfig("db", "sqlite", "db", connections=1)


async def test_a_backlog_keeps_the_order_and_waits_at_its_limit(monkeypatch):
    monkeypatch.setattr(backlog, "MOST_BYTES", 4)
    pacing, received, reading = backlog.Pacing(), [], asyncio.Event()

    async def client(chunk):
        await reading.wait()
        received.append(bytes(chunk))

    async with pacing.sender([SOURCE], client) as send:
        await send(b"ab")
        await send(b"cd")
        late = asyncio.create_task(send(b"ef"))
        assert not (await asyncio.wait([late], timeout=0.01))[0]
        reading.set()
        await late
        await send(b"g")
    assert (b"".join(received), pacing.stored) == (b"abcdefg", 0)


async def test_a_backlog_ends_when_its_client_hangs_up():
    async def client(chunk):
        raise ConnectionResetError

    async def answer():
        async with pacing.sender([SOURCE], client) as send:
            while True:
                await send(b"more")

    pacing = backlog.Pacing()
    with pytest.raises(ConnectionResetError):
        await answer()
    assert pacing.stored == 0


def test_clients_that_do_not_read_leave_a_connection_for_others(tmp_path, urls):
    with ExitStack() as stack:
        rows = [(n, f"{n:020}") for n in range(700)]
        table = Given("postgresql", "id:int v:text", rows, "p/{id}", {"v": "v"}, "id")
        source = Setting(tmp_path, urls, stack).config(table).sources["postgresql"]
        (path := tmp_path / "mediator.toml").write_text(
            f'[sources.db]\nurl = "{source.url}"\nmappings = "postgresql.ttl"\nconnections = 2\n'
        )
        client = stack.enter_context(served(path))
        large = target(PROLOGUE + "SELECT ?x ?y { ?a :v ?x . ?b :v ?y }")
        replies = [
            stack.enter_context(client.open("GET", large, headers={"Accept": "text/csv"})) for _ in range(3)
        ]
        assert client.query(PROLOGUE + "ASK { ?a :v ?x }", timeout=20).status == 200
        for reply in replies:
            lines = reply.read().splitlines()
            assert len(lines) == len(set(lines)) == 700 * 700 + 1
