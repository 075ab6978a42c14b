import argparse
import os

from mediator.cli.arguments import add_config, add_port, whole_number
from mediator.config import load_config
from mediator.server.processes import serve


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config(parser)
    description = "127.0.0.1 by default; beyond loopback, the configuration needs users or public = true"
    parser.add_argument("--host", metavar="H", default="127.0.0.1", help=description)
    add_port(parser)
    description = "processes, each with its own connections; 1 by default"
    parser.add_argument("--workers", metavar="N", type=whole_number(1, 256), default=1, help=description)


def run(arguments: argparse.Namespace) -> None:
    # Arrow reads this as it loads. With huge pages, each thread that ever held a batch keeps megabytes.
    os.environ.setdefault("MIMALLOC_ALLOW_THP", "0")
    config = load_config(arguments.config)
    serve(
        config,
        arguments.host,
        arguments.port,
        arguments.workers,
        lambda url: print(f"Serving {url}", flush=True),
    )
