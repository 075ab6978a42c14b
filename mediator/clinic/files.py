"""The clinic's configurations, mappings and queries."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has conf/ and mappings/ in this package. A checkout has them at its top.
ROOT = _PACKAGE if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1]
URL_VARIABLES = {kind: f"CLINIC_{kind.upper()}_URL" for kind in ("postgresql", "mysql", "mongodb", "neo4j")}


def example_queries() -> dict[str, str]:
    """Each example's text by its name. The first line is a comment that says what it asks."""
    return {file.stem: file.read_text("utf-8") for file in sorted((ROOT / "conf" / "queries").glob("*.rq"))}


def copy_config(name: str, folder: Path) -> Path:
    """Copies one of the configurations and the mappings into `folder`, and returns the copy's path."""
    mappings = [file.relative_to(ROOT) for file in (ROOT / "mappings" / "clinic").glob("*.ttl")]
    for file in (Path("conf", name), *mappings):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / file, folder / file)  # not the permissions: an installation may be read-only
    return folder / "conf" / name


def write_config(folder: Path, urls: Mapping[str, str]) -> Path:
    """Writes conf/clinic.toml for these servers (URLs by kind), readable by its owner alone."""
    config = copy_config("clinic.toml", folder)
    text = config.read_text("utf-8")
    for kind, variable in URL_VARIABLES.items():
        text = text.replace(f'"${{{variable}}}"', json.dumps(urls[kind], ensure_ascii=False))
    config.chmod(0o600)
    config.write_text(text, "utf-8")
    return config
