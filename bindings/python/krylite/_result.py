"""What a solve gives back."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import Array


@dataclass(slots=True, eq=False)
class Result:
    """The outcome of a solve; true if it converged. For several right-hand sides it tells of the worst."""

    x: Array = field(repr=False)
    """The solution, or else the best finite iterate, in b's shape and kind of array."""
    status: str
    message: str
    """The cause of a failure and what to try."""
    iterations: int
    relative_residual: float
    """||b - A x|| / ||b||, recomputed."""
    inconsistency: float
    """The share of b that no x can meet, where the null space is known."""
    estimated_error: float
    """The relative error of x in its worst field or region; infinite if it was not estimated."""
    history: NDArray[np.float64] = field(repr=False)
    """The method's own relative residual at the start and after each iteration."""
    columns: tuple["Result", ...] = field(default=(), repr=False)
    """The outcome for each column of a two-dimensional b."""

    def __bool__(self) -> bool:
        return self.status == "converged"


class NotConverged(RuntimeError):
    """The system was not solved. `result` holds the cause and the best iterate."""

    def __init__(self, result: Result) -> None:
        super().__init__(result)
        self.result = result

    def __str__(self) -> str:
        return f"{self.result.status}: {self.result.message}"


class Spectrum(NamedTuple):
    """Estimates for the preconditioned matrix. They lie inside the true range."""

    smallest_eigenvalue: float
    largest_eigenvalue: float
    condition_number: float
