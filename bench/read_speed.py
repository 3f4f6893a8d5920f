#!/usr/bin/env python3
"""Times the reading of one large Matrix Market file by Krylite and by SciPy's mmread, in turn."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MATRIX = ["problem.generator=banded", "problem.random.row_length=27", "problem.random.bandwidth=10000"]
NO_SOLVE = [
    "device=cpu",
    "storage.format=csr",
    "solver.method=cg",
    "preconditioner.type=none",
    "solver.max_iterations=0",
]
SCIPY = """
import json, sys, time, scipy, scipy.io
wall, cpu = time.perf_counter(), time.process_time()
a = scipy.io.mmread(sys.argv[1], spmatrix=False)
if sys.argv[2] == "csr":
    a = a.tocsr()
print(json.dumps({"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu, "version": scipy.__version__}))
"""


@dataclass
class Run:
    report: dict[str, Any]
    cpu_seconds: float
    peak_bytes: int


def run(*command: object) -> Run:
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout is not None
        report = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    return Run(report, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def sets(settings: list[str]) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path("build/bin/krylite"))
    parser.add_argument("--rows", type=int, default=1_100_000, help="the default makes a file of 1 GB")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()

    samples: dict[str, list[tuple[float, float, int]]] = {}
    with tempfile.TemporaryDirectory() as folder:
        config, matrix = Path(folder, "empty.yaml"), Path(folder, "A.mtx")
        config.touch()
        recipe = sets([*MATRIX, f"problem.random.rows={args.rows}"])
        subprocess.run([args.program, "convert", config, matrix, *recipe], check=True)
        for _ in range(args.repeats):
            # The CPU time is the whole process's, so it includes a set-up and a residual.
            ours = run(args.program, "solve", matrix, "--json", *sets(NO_SOLVE))
            sample = (ours.report["seconds"]["read"], ours.cpu_seconds, ours.peak_bytes)
            samples.setdefault("Krylite, to CSR", []).append(sample)
            for form in ("coo", "csr"):
                theirs = run(sys.executable, "-c", SCIPY, matrix, form)
                sample = (theirs.report["wall"], theirs.report["cpu"], theirs.peak_bytes)
                samples.setdefault(f"SciPy {theirs.report['version']}, to {form.upper()}", []).append(sample)
        print(f"{matrix.stat().st_size / 1e9:.2f} GB, {ours.report['nonzeros']} entries, medians of {args.repeats}")

    csr_bytes = 8 * (ours.report["rows"] + 1) + 12 * ours.report["nonzeros"]
    for name, runs in samples.items():
        wall, cpu, peak = (statistics.median(column) for column in zip(*runs, strict=True))
        print(f"{name:22} {wall:6.2f} s {cpu:6.2f} CPU s   peak {peak / csr_bytes:.2f} x the CSR arrays")


if __name__ == "__main__":
    main()
