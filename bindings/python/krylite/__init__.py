"""Sparse linear solvers for GPUs and CPUs."""

from ._core import gpu_count
from ._operator import Operator
from ._result import NotConverged, Result, Spectrum
from ._scipy_style import bicgstab, cg, gmres, minres
from ._solver import Solver, release_memory, solve
from ._study import Study, StudyRow, study

__all__ = [
    "NotConverged",
    "Operator",
    "Result",
    "Solver",
    "Spectrum",
    "Study",
    "StudyRow",
    "bicgstab",
    "cg",
    "gmres",
    "gpu_count",
    "minres",
    "release_memory",
    "solve",
    "study",
]
