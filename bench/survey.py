"""Each stage at about 1e3, 1e5 and 1e7 rows, on inputs that nothing was tuned on."""

import csv
import json
import subprocess
import tempfile
import time
from pathlib import Path

from compare import DEVICE, Table, compare, ms

CONFIGS = Path(__file__).parents[1] / "configs"
AUTO = ["solver.method=auto", "preconditioner.type=auto"]
SQUARES, CUBES = (32, 316, 3162), (10, 46, 215)
INPUTS = {
    "2D Poisson": ("poisson2d.yaml", "problem.grid.points", SQUARES),
    "3D Poisson": ("poisson3d.yaml", "problem.grid.points", CUBES),
    "heat, refined mesh": ("equations/heat.yaml", "problem.refine", (1, 4, 7)),
    "plane stress, refined mesh": ("equations/bracket.yaml", "problem.refine", (0, 4, 7)),
    "plume": ("equations/plume.yaml", "problem.grid.points", (63, 631, 4471)),
}


def run(programs: Path, *words: object, settings: tuple[str, ...] = ()) -> tuple[float, bytes]:
    """The program's milliseconds from start to exit, and its output."""
    command = [str(programs / "krylite"), *map(str, words), *(f"--set={each}" for each in settings)]
    start = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return 1e3 * (time.perf_counter() - start), output


def whole_runs(programs: Path) -> Table:
    yield ["input", "rows", "device", "assembly", "set-up", "solve", "iterations", "start, writing and exit"]
    with tempfile.TemporaryDirectory() as folder:
        for name, (config, key, sizes) in INPUTS.items():
            for size in sizes:
                for device in ["auto", "cpu"] if size == sizes[-1] and DEVICE != "cpu" else ["auto"]:
                    words = "solve", CONFIGS / config, "--json", "-o", f"{folder}/x.npy"
                    total, output = run(programs, *words, settings=(*AUTO, f"{key}={size}", f"device={device}"))
                    report = json.loads(output)
                    times = [1e3 * report["seconds"][phase] for phase in ("read", "setup", "solve")]
                    rest = str(report["iterations"]), ms(total - sum(times))
                    yield [name, f"{report['rows']:,}", report["config"]["device"], *map(ms, times), *rest]


def untuned(programs: Path) -> Table:
    yield ["case", "an iteration with Jacobi", "the peer's", "no settings", "iterations", "8 right-hand sides / 1"]
    for family, sizes in {"anisotropic5": SQUARES, "poisson5+dirichlet": SQUARES, "tets+shuffled": CUBES}.items():
        for case in (f"{family}:{size}" for size in sizes):
            jacobi, free = compare(programs, case, ["krylov", "auto,columns=8"], "--iterations=100")
            eight = free.remarks.split(" ms = ")[1].split("x")[0]
            yield [case, ms(jacobi.each), ms(jacobi.vendor_solve()[2]), ms(free.total), str(free.iterations), eight]


def toolkit(programs: Path) -> Table:
    cases = [f"poisson7:{size}" for size in CUBES]
    yield ["operation", *cases]
    for rows in zip(*(compare(programs, case, ["toolkit"]) for case in cases), strict=True):
        yield [rows[0].storage, *(ms(row.total) + (f" / {row.vendor}" if row.vendor else "") for row in rows)]


def studies(programs: Path) -> Table:
    """The floor is the set-ups and solves that a study times: each run has four."""
    yield ["study", "rows", "runs", "in all", "its set-ups and solves"]
    for points in SQUARES:
        with tempfile.TemporaryDirectory() as folder:
            study = Path(folder, "study.yaml")
            problem = {"equation": "poisson", "grid": {"dimensions": 2, "points": points}}
            sweep = {"preconditioner.aggregation": ["plain", "smoothed"]}
            study.write_text(json.dumps({"problem": problem, "preconditioner": {"type": "amg"}, "sweep": sweep}))
            for name, settings in {"times": (), "true residuals too": ("study.true_residual=true",)}.items():
                total, _ = run(programs, "study", study, "-o", Path(folder, name), settings=settings)
                rows = list(csv.DictReader(Path(folder, name, "results.csv").read_text().splitlines()))
                floor = 4e3 * sum(float(row["total_seconds"]) for row in rows)
                yield [name, f"{points**2:,}", str(len(rows)), ms(total), ms(floor)]
