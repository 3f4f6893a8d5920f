"""The ranks of an mpi4py communicator. The package itself never imports mpi4py."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

Comm: TypeAlias = Any


@contextmanager
def together(comm: Comm) -> Iterator[None]:
    """What the block raises on one rank is raised on all, so that none goes on to wait for it."""
    if comm is None:
        yield
        return
    try:
        yield
    except Exception as error:  # noqa: BLE001
        kind = next((kind for kind in (ValueError, TypeError, MemoryError) if isinstance(error, kind)), RuntimeError)
        _raise_first(comm.allgather((kind, str(error))))
    _raise_first(comm.allgather(None))


def _raise_first(complaints: list[tuple[type[Exception], str] | None]) -> None:
    for rank, complaint in enumerate(complaints):
        if complaint is not None:
            kind, message = complaint
            raise kind(message if all(complaints) else f"{message} (On rank {rank}.)")
