import pytest

from tests.differential.trial import PLACEMENTS, try_world


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("placement", PLACEMENTS)
async def test_answers_equal_the_oracle(placement, seed, tmp_path, urls):
    verdicts, differences = await try_world(placement, seed, tmp_path, urls, push_down=seed > 0)
    assert not differences, "\n".join(differences)
    assert verdicts["equal to pyoxigraph"] > verdicts.total() / 2
