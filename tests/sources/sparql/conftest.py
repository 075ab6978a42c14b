from contextlib import AsyncExitStack, ExitStack

import pytest

from tests.support.endpoints import config_of, file_source, stand_in
from tests.support.engines import opened
from tests.support.given import Asker


class _Asker(Asker):
    async def values(self, query):
        """The one column of integers, in order."""
        return list(map(int, await self.ordered(query)))


@pytest.fixture
def serve():
    """Starts an endpoint over some TriG."""
    with ExitStack() as stack:
        yield lambda *args, **settings: stack.enter_context(stand_in(*args, **settings))


@pytest.fixture
async def mediate(serve, tmp_path):
    """Opens an engine over endpoints and, unless `local` is None, a file of that TriG."""
    async with AsyncExitStack() as stack:

        async def start(*sources, local="", services=()):
            file = [] if local is None else [file_source(tmp_path, local)]
            config = config_of(tmp_path, *sources, *file, services=services)
            return _Asker(await stack.enter_async_context(opened(config)))

        yield start


@pytest.fixture(params=["forwarded", "planned"])
def beside(request):
    """For `local`. With no other source, an endpoint gets the query whole."""
    return None if request.param == "forwarded" else ""
