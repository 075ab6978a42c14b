"""The least that Python can do for a key look-up over HTTP: one prepared statement, and the same JSON."""

import asyncio
import os
import re
import sys
from contextlib import AbstractAsyncContextManager
from pathlib import Path

import asyncpg
import orjson
import uvloop
from aiohttp import web

from benchmarks import shop
from benchmarks.queries import JSON
from benchmarks.systems.base import Running, System, served
from tools.services.system import HOST, free_port

_KEY = re.compile(rb"/person/(\d+)>")
_XSD = "http://www.w3.org/2001/XMLSchema#"


def server(url: str, folder: Path) -> System:
    def start() -> AbstractAsyncContextManager[Running]:
        port = free_port()
        environment = os.environ | {"DATABASE_URL": url}
        return served([sys.executable, "-m", __name__, str(port)], port, folder / "bare.log", environment)

    return System("bare", start, language="bare")


async def _serve(url: str, port: int) -> None:
    # One connection serves the one client. A pool would add a round trip to reset each connection.
    statement = await (await asyncpg.connect(url)).prepare(shop.LOOK_UP_SQL)

    async def look_up(request: web.Request) -> web.Response:
        bindings = [
            {
                "name": {"type": "literal", "value": name},
                "city": {"type": "literal", "value": city},
                "born": {"type": "literal", "datatype": f"{_XSD}date", "value": born},
                "points": {"type": "literal", "datatype": f"{_XSD}integer", "value": str(points)},
                "balance": {"type": "literal", "datatype": f"{_XSD}decimal", "value": str(balance)},
            }
            for name, city, born, points, balance in await statement.fetch(
                int(_KEY.findall(await request.read())[0])
            )
        ]
        document = {"head": {"vars": shop.PERSON}, "results": {"bindings": bindings}}
        return web.Response(body=orjson.dumps(document), content_type=JSON)

    application = web.Application()
    application.router.add_post("/sparql", look_up)
    runner = web.AppRunner(application, access_log=None)
    await runner.setup()
    await web.TCPSite(runner, HOST, port).start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(_serve(os.environ["DATABASE_URL"], int(sys.argv[1])))
