"""`python conda.py PREFIX SPEC...` installs packages from conda-forge, without conda."""

import asyncio
import os
import sys

import rattler


async def install(prefix: str, *specs: str) -> None:
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(*sys.argv[1:]))
    os._exit(0)  # rattler's threads now and then abort an interpreter that is shutting down
