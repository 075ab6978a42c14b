"""pyoxigraph in a process of its own, since sorting terms of mixed types can make it abort."""

import os
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache, lru_cache
from multiprocessing import get_context

import pyoxigraph as ox

from tests.support.answers import from_oxigraph


@lru_cache(1)
def _store(document):
    store = ox.Store()
    store.extend(ox.parse(document, ox.RdfFormat.N_QUADS))
    return store


def _answer(document, text):
    return from_oxigraph(_store(document).query(text))


def _silence():
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


@cache
def _process():
    return ProcessPoolExecutor(1, get_context("spawn"), _silence)


def oracle(document, text):
    """The answer over a document of N-Quads, or None if pyoxigraph has none."""
    try:
        return _process().submit(_answer, document, text).result()
    except BrokenProcessPool:
        _process.cache_clear()
        return None
