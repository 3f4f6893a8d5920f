"""Runs krylite_compare, and reads its table."""

import math
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

Table = Iterator[list[str]]  # The first row is the heading.

DEVICE = "cuda" if shutil.which("nvidia-smi") else "cpu"


def ms(time: float) -> str:
    return f"{time:.0f}" if time >= 100 else f"{time:.3g}"


class UnfitError(RuntimeError):
    """The case could not be run."""


@dataclass
class Row:
    """One task on one case. Times are in milliseconds."""

    storage: str
    setup: float
    iterations: int
    each: float
    total: float
    peak: float
    error: float
    vendor: str
    remarks: str

    def vendor_solve(self) -> tuple[float, float, float, float, float]:
        """Set-up, iterations, the time of each, the total and the residual."""
        setup, iterations, each, total, error = map(float, re.split(r" [+x=] | \(", self.vendor.split(" ", 1)[1][:-1]))
        return setup, iterations, each, total, error

    def update(self) -> float:
        return float(self.remarks.split("Update ")[1].split()[0])


def compare(folder: Path, case: str, tasks: list[str], *more: str, threads: int | None = None) -> list[Row]:
    command = [str(folder / "krylite_compare"), case, *more, *(f"--task={task}" for task in tasks)]
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads)} if threads else None
    lines = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False).stdout.splitlines()
    rows = []
    for line in lines[4:]:
        cells = [cell.strip() for cell in line.split("|")[3:]]
        if cells[0].startswith("failed"):
            raise UnfitError(f"{case} {cells[0]}")
        setup, iterations, each, total, peak, error = (float(cell or math.nan) for cell in cells[1:7])
        rows.append(
            Row(cells[0], setup, int(iterations) if cells[2] else 0, each, total, peak, error, cells[7], cells[9])
        )
    return rows
