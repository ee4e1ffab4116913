"""More cores for compiled kernels and BLAS, which both let go of the interpreter lock."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Shard = TypeVar("Shard")
Returned = TypeVar("Returned")


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_shards(work: Callable[[Shard], Returned], shards: Sequence[Shard], threads: int) -> list[Returned]:
    """`work` on every shard, with the results in the shards' order."""
    if threads <= 1 or len(shards) <= 1:
        return [work(shard) for shard in shards]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, shards))
