import pytest

from tests.support.files import reading, triples_map


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def read(folder):
    """Writes a file, and gives the subject and first column of each row."""

    async def pairs(name, content, column="name", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        async with reading(folder, triples_map(name, column, **options)) as ask:
            return await ask.pairs()

    return pairs
