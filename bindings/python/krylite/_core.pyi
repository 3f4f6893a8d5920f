import enum
from collections.abc import Callable, Mapping
from typing import Any

from ._arrays import Memory
from ._operator import Callback, Factory

class Layout(enum.Enum):
    csr = 0
    csc = 1
    coo = 2

class ContextPool:
    def clear(self) -> None: ...

class _Solver:
    def __init__(
        self,
        contexts: ContextPool,
        device: str,
        a: tuple[Layout, int, int, Memory, Memory, Memory] | Callback,
        settings: Mapping[str, str],
        modes: tuple[Memory, Memory, Memory, int, Mapping[str, Memory]],
        preconditioner: Callback | None,
        operators: Mapping[str, Callback],
        factories: Mapping[str, Factory],
        communicator: int | None,
        /,
    ) -> None: ...
    def solve(
        self,
        b: Memory,
        x: Memory,
        count: int,
        monitor: Callable[[int, float], object] | None,
        observer: Callable[[int, int], object] | None,
        iterate: Memory,
        /,
    ) -> list[tuple[str, str, int, float, float, float, bytearray]]: ...
    def update_values(self, values: Memory, /) -> None: ...
    def config(self) -> dict[str, str]: ...
    def notes(self) -> list[str]: ...
    def tree(self) -> str: ...
    def spectrum(self) -> tuple[float, float, float] | None: ...
    def device(self) -> str: ...

class RealSolver(_Solver): ...
class ComplexSolver(_Solver): ...

def run_study(
    file: str,
    folder: str,
    overrides: Mapping[str, str],
    makers: Mapping[str, Callable[[int, bool], Factory]],
    registry_version: str,
    monitor: Callable[[int, int, str], object] | None,
    /,
) -> tuple[list[tuple[Any, ...]], int, str]: ...
def gpu_count() -> int: ...
def device_for_host_system(settings: Mapping[str, str], nonzeros: int, /) -> str: ...
def checked(settings: Mapping[str, str], /) -> dict[str, str]: ...
def read_config(path: str, /) -> dict[str, str]: ...
