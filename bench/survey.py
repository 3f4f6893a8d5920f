"""Whole runs of the krylite program with no settings, on inputs that nothing was tuned on, at three sizes."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

CONFIGS = Path(__file__).parents[1] / "configs"
AUTO = ["solver.method=auto", "preconditioner.type=auto"]
INPUTS = {
    "2D Poisson": ("poisson2d.yaml", "problem.grid.points", (32, 316, 3162)),
    "3D Poisson": ("poisson3d.yaml", "problem.grid.points", (10, 46, 215)),
    "heat, refined mesh": ("equations/heat.yaml", "problem.refine", (1, 4, 7)),
    "plane stress, refined mesh": ("equations/bracket.yaml", "problem.refine", (0, 4, 7)),
    "plume": ("equations/plume.yaml", "problem.grid.points", (63, 631, 4471)),
}
HEADING = ["input", "rows", "device", "assembly", "set-up", "solve", "iterations", "start, writing and exit"]


def table(programs: Path, devices: list[str]) -> Iterator[list[str]]:
    yield HEADING
    with tempfile.TemporaryDirectory() as folder:
        for name, (config, key, sizes) in INPUTS.items():
            for size in sizes:
                for device in devices if size == sizes[-1] else devices[:1]:
                    sets = (f"--set={each}" for each in (*AUTO, f"{key}={size}", f"device={device}"))
                    command = [
                        str(programs / "krylite"),
                        "solve",
                        str(CONFIGS / config),
                        *sets,
                        "--json",
                        "-o",
                        f"{folder}/x.npy",
                    ]
                    start = time.perf_counter()
                    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
                    rest = time.perf_counter() - start - sum(report["seconds"].values())
                    times = [f"{1e3 * report['seconds'][phase]:.1f}" for phase in ("read", "setup", "solve")]
                    steps = f"{report['iterations']}, {report['status']}".removesuffix(", converged")
                    yield [name, f"{report['rows']:,}", report["config"]["device"], *times, steps, f"{1e3 * rest:.1f}"]
