"""Sweeps over configurations, with the caller's own preconditioners among the choices."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _core
from ._arrays import HOST
from ._operator import Callback, Factory, Operator, is_ready
from ._options import text_of


@dataclass(slots=True)
class StudyRow:
    """One run; true if it succeeded."""

    part: str
    choices: dict[str, str]
    """Each swept key, or "variant", and its value."""
    status: str
    message: str
    reused: bool
    measures: dict[str, float]
    """The numbers of results.csv, such as "iterations"."""
    curves: dict[str, list[float]] = field(repr=False)
    """At the start and after each iteration: "residual", "products", "seconds", "true_residual" and "error"."""
    config: dict[str, str] = field(repr=False)
    hardware: str = field(repr=False)
    notes: list[str] = field(repr=False)

    def __bool__(self) -> bool:
        return self.status in ("converged", "ok")


@dataclass(slots=True)
class Study:
    rows: list[StudyRow]
    planned: int
    """More than there are rows if the monitor ended the study."""
    folder: Path


class _Maker:
    """Makes a `Factory` for each system, as their sizes and types differ. The library only borrows it."""

    def __init__(self, entry: Any) -> None:  # noqa: ANN401
        self.make = (lambda _: entry) if is_ready(entry) else entry

    def __call__(self, rows: int, is_complex: bool) -> Factory:
        dtype = "complex128" if is_complex else "float64"
        self.in_use = Factory(self.make, rows, dtype, HOST, lambda made: Callback(Operator.of(made), rows, dtype, HOST))
        return self.in_use


def study(
    file: str | os.PathLike[str],
    folder: str | os.PathLike[str] | None = None,
    *,
    overrides: Mapping[str, object] | None = None,
    registry: Mapping[str, Any] | None = None,
    registry_version: str = "",
    monitor: Callable[[int, int, str], object] | None = None,
) -> Study:
    """Runs a study file as `krylite study` does, and writes the same tables, figures and report.

    `overrides` holds dotted keys, as `--set` does. `registry` maps the NAME of `preconditioner.type: user:NAME` to an
    operator, or to a function that makes one from A as a SciPy CSR array. Runs that use it are reused only under the
    same `registry_version`, and never without one. `monitor(finished, total, label)` is called before each run, and
    may return False to end the study.
    """
    settings = {key: text_of(value) for key, value in (overrides or {}).items()}
    makers = {name: _Maker(entry) for name, entry in (registry or {}).items()}
    rows, planned, written = _core.run_study(
        os.fspath(file), os.fspath(folder or ""), settings, makers, registry_version, monitor
    )
    return Study([StudyRow(part, dict(choices), *rest) for part, choices, *rest in rows], planned, Path(written))
