"""Regions from Python, through ctypes.

pmulab stat --regions -e task-clock,page-faults python3 regions.py
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager

pmulab = ctypes.CDLL("libpmulab.so.1")


@contextmanager
def region(name: str) -> Iterator[None]:
    pmulab.pmulab_region_begin(name.encode())
    try:
        yield
    finally:
        pmulab.pmulab_region_end(name.encode())


for _ in range(3):
    with region("round"):
        numbers = [i * 7919 % 100_000 for i in range(100_000)]
        with region("sort"):
            numbers.sort()
