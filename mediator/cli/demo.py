import argparse
import shlex
import tempfile
from pathlib import Path

from mediator.cli.arguments import add_port
from mediator.clinic import write_demo
from mediator.config import load_config
from mediator.server.processes import serve

_EXAMPLE = "SELECT ?class (COUNT(*) AS ?things) { ?thing a ?class } GROUP BY ?class"
_QUESTION = "How many women over 60 have chest pain?"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_port(parser)


def run(arguments: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory(prefix="mediator-demo-") as folder:
        path = write_demo(Path(folder))

        def announce(url: str) -> None:
            print(f"Serving {url}")
            print(f"The clinic example, on synthetic data, from {path}. Ctrl-C stops it.")
            print(f"Open {url.removesuffix('sparql')} in a browser, or try:\n")
            print(
                f"  curl {url} -H 'Accept: text/csv' --data-urlencode {shlex.quote('query=' + _EXAMPLE)}",
            )
            ask = f"{url.removesuffix('sparql')}ask"
            print(f"  curl {ask} --data-urlencode {shlex.quote('question=' + _QUESTION)}", flush=True)

        serve(load_config(path), "127.0.0.1", arguments.port, 1, announce)
