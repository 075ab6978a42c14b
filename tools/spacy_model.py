"""`python -m tools.spacy_model` installs spaCy's small English model, which PyPI lacks, from conda-forge."""

import asyncio
import os
import shutil
import sysconfig
import tempfile
from importlib.util import find_spec
from pathlib import Path

from rattler import Gateway
from rattler.networking import Client
from rattler.package_streaming import download_and_extract

MODEL = "en_core_web_sm"


async def install() -> None:
    found = await Gateway().query(
        ["conda-forge"], ["noarch"], [f"spacy-model-{MODEL} 3.8.*"], recursive=False
    )
    with tempfile.TemporaryDirectory() as folder:
        await download_and_extract(Client(), max(found[0]).url, Path(folder))
        shutil.copytree(Path(folder, "site-packages"), sysconfig.get_path("purelib"), dirs_exist_ok=True)


if __name__ == "__main__" and not find_spec(MODEL):
    asyncio.run(install())
    os._exit(0)  # rattler's threads now and then abort an interpreter that is shutting down
