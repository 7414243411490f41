"""Running a stage over batches: N items pair with N, and one item pairs with any number."""

from collections.abc import Callable, Sequence, Sized
from typing import Any

from ..mtvton_core.errors import TryOnError
from .host import with_progress


def common_count(**batches: Sized | None) -> int:
    """How many results those batches make. None is an input that is not connected."""
    counts = {name: len(batch) for name, batch in batches.items() if batch is not None}
    longest = max(counts, key=counts.__getitem__)
    for name, count in counts.items():
        if count == 0:
            raise TryOnError(f"The {name} batch is empty; give at least one picture.")
        if count not in (1, counts[longest]):
            raise TryOnError(
                f"The {name} batch holds {count} and the {longest} batch holds {counts[longest]}; "
                "give the same number of each, or just one of either."
            )
    return counts[longest]


def each[T](stage: Callable[..., T], **batches: Sequence[Any] | None) -> list[T]:
    """The stage's result for each pairing. It is passed the items in the keywords' order."""
    count, results = common_count(**batches), []
    for index in with_progress(range(count)):
        items = [None if batch is None else batch[index % len(batch)] for batch in batches.values()]
        try:
            results.append(stage(*items))
        except TryOnError as error:
            if count == 1:
                raise
            raise TryOnError(f"Picture {index + 1} of {count}: {error}") from error
    return results
