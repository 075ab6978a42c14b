import pytest

from tests.differential.trial import try_world

SHAPES = range(12)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("placement", ["trino", "trino-mysql+trino-postgresql"])
async def test_as_a_source(placement, seed, tmp_path, urls):
    verdicts, differences = await try_world(placement, seed, tmp_path, urls, shapes=SHAPES)
    assert not differences, "\n".join(differences)
    assert verdicts["equal to pyoxigraph"] > verdicts.total() / 2


@pytest.mark.parametrize(
    ("placement", "push_down"),
    [
        ("postgresql+mysql+mongodb+neo4j", True),
        ("mysql+neo4j", True),
        ("mysql+trino+json", True),
        ("postgresql+mysql", False),
    ],
)
async def test_as_the_engine(placement, push_down, tmp_path, urls, counts):
    verdicts, differences = await try_world(
        placement, 1, tmp_path, urls, push_down=push_down, shapes=SHAPES, in_trino=counts
    )
    assert not differences, "\n".join(differences)
    assert verdicts["equal to pyoxigraph"] > verdicts.total() / 2
    assert counts.pop("statements") > 2 * counts.total(), counts
