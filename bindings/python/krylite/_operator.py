"""The caller's own operators and preconditioners, and the form in which the library calls them."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from ._arrays import Array, Kind, Matrix, Memory, kind_of


@dataclass(frozen=True, eq=False)
class Operator:
    """A linear map known by its action: a function of a vector, a LinearOperator, or a matrix to multiply by."""

    action: Any
    _: KW_ONLY
    like: Array = None
    """A vector of the size, type and kind that a function takes. By default they are those of the system."""
    is_definite: bool = False
    """Hermitian and positive definite, so that CG may be chosen."""
    varies: bool = False
    """A preconditioner that differs from call to call, and so needs a flexible method."""

    @staticmethod
    def of(given: object) -> "Operator":
        return given if isinstance(given, Operator) else Operator(given)

    @property
    def model(self) -> Any:  # noqa: ANN401
        """What tells its size, type and kind, if anything does."""
        return self.action if self.like is None and hasattr(self.action, "shape") else self.like

    def function(self, dtype: str) -> Callable[[Array], Array]:
        function = getattr(self.action, "matvec", self.action)
        if callable(function):
            return function  # type: ignore[no-any-return]
        if not hasattr(self.action, "__matmul__"):
            raise TypeError(f"expected a function, a LinearOperator or a matrix, not {type(self.action).__name__}")
        matrix = kind_of(self.action).multiplier(self.action, dtype)
        return lambda vector: matrix @ vector


def is_operator(given: object) -> bool:
    return isinstance(given, Operator) or hasattr(given, "matvec") or callable(given)


def is_ready(entry: object) -> bool:
    """Whether an entry of a registry is an operator, and not a function that makes one."""
    return isinstance(entry, Operator) or hasattr(entry, "shape")


class Callback:
    """The library fills `argument`, calls this, and copies the answer."""

    def __init__(self, operator: Operator, rows: int, dtype: str, default_kind: Kind) -> None:
        model = operator.model
        if model is not None and tuple(model.shape) not in ((rows,), (rows, rows)):
            raise ValueError(f"sizes differ: an operator has shape {tuple(model.shape)}, and the system {rows} rows")
        self.kind = default_kind if model is None else kind_of(model)
        self.function = operator.function(dtype)
        self.dtype = dtype
        self.is_definite = bool(operator.is_definite)
        self.varies = bool(operator.varies)
        self.rows = rows
        self.argument = self.kind.zeros((rows,), dtype)
        self.argument_memory = self.kind.memory(self.argument)
        self.kind.wait()

    def __call__(self) -> Memory:
        self.answer = self.kind.numbers(self.function(self.argument[:]), self.dtype, "an operator's answer")
        memory = self.kind.memory(self.answer)
        if memory[1] != self.rows:
            raise ValueError(f"sizes differ: an operator returned {memory[1]} numbers for {self.rows} rows")
        self.kind.wait()
        return memory


class Factory:
    """The library copies its CSR arrays into the room made here, and calls this for a preconditioner."""

    def __init__(
        self, make: Callable[[Matrix], object], rows: int, dtype: str, kind: Kind, adopt: Callable[[object], Callback]
    ) -> None:
        self.make, self.rows, self.dtype, self.kind, self.adopt = make, rows, dtype, kind, adopt
        self.arrays: list[Array] = []
        self.made: list[Callback] = []  # The library only borrows them, and keeps the older if it refuses an update.

    def make_room(self, nonzeros: int) -> list[Memory]:
        sizes = (self.rows + 1, "int64"), (nonzeros, "int32"), (nonzeros, self.dtype)
        self.arrays = [self.kind.zeros((size,), dtype) for size, dtype in sizes]
        self.kind.wait()
        return [self.kind.memory(array) for array in self.arrays]

    def __call__(self) -> Callback:
        arrays, self.arrays = self.arrays, []
        self.made.append(self.adopt(self.make(self.kind.csr(*arrays))))
        return self.made[-1]

    def keep_only_latest(self) -> None:
        del self.made[:-1]
