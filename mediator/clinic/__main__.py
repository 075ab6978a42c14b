"""Loads the clinic example into PostgreSQL, MySQL, MongoDB and Neo4j, replacing an earlier copy of it."""

import argparse
import json
import os
import shlex
import shutil
import sys
from pathlib import Path

from mediator.clinic.files import ROOT, URL_VARIABLES, write_config
from mediator.clinic.loading import load
from mediator.config import load_config
from mediator.errors import ConfigError, MediatorError

TEST_SERVERS = Path(".services", "urls.json")
HOW = f"run `make services`, or set {', '.join(URL_VARIABLES.values())}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m mediator.clinic", description=__doc__)
    parser.add_argument(
        "--urls",
        type=Path,
        metavar="FILE",
        help=f"the test servers' urls.json. Default: the CLINIC_*_URL variables, or else {TEST_SERVERS}",
    )
    urls_file = parser.parse_args().urls
    if urls_file is None and any(variable in os.environ for variable in URL_VARIABLES.values()):
        config = ROOT / "conf" / "clinic.toml"
    else:
        urls_file = urls_file or TEST_SERVERS
        config = write_config(urls_file.parent / "clinic", read_urls(urls_file))
    clinic = load(load_config(config))
    print(
        f"Loaded {len(clinic.patients):,} patients, {len(clinic.results):,} results, "
        f"{len(clinic.doctors):,} doctors and {len(clinic.visits):,} visits. Serve them with:"
    )
    command = "mediator" if shutil.which("mediator") else str(Path(sys.executable).with_name("mediator"))
    print(" ", shlex.join([command, "serve", str(config)]))


def read_urls(file: Path) -> dict[str, str]:
    try:
        urls = json.loads(file.read_bytes())
    except OSError as error:
        raise ConfigError(f"{file}: {error.strerror}; {HOW}") from None
    except ValueError as error:
        raise ConfigError(f"{file}: not JSON: {error}") from None
    for kind in URL_VARIABLES:
        if not (isinstance(urls, dict) and isinstance(urls.get(kind), str)):
            raise ConfigError(f"{file}: no URL for {kind}; {HOW}")
    return {kind: urls[kind] for kind in URL_VARIABLES}


if __name__ == "__main__":
    try:
        main()
    except (MediatorError, OSError) as error:
        sys.exit(str(error))
