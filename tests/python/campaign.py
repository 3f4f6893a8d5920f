"""Seeded systems on which a small residual says little, judged against a refined direct solve.

    campaign.py [COUNT] [--first SEED] [--device cuda]

It prints each wrong verdict and a tally, and exits with 1 if a wrong x was called converged.
"""

import argparse
import collections
import sys
from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import splu

import krylite

MOST_ERROR = 1e-4
SETTINGS = [
    *[{}] * 6,
    {"preconditioner": "amg"},
    {"preconditioner": "amg", "many_solves": True},
    {"preconditioner": "jacobi"},
    {"preconditioner": "ilu0"},
    {"preconditioner": "lu"},
    {"method": "bicgstab"},
    {"method": "gmres"},
    {"precision": "mixed"},
]


@dataclass
class System:
    a: sp.csr_matrix
    b: np.ndarray
    fields: list
    about: list = field(default_factory=list)
    guess: np.ndarray | None = None
    has_solution: bool = True


def power(random, low, high):
    return 10.0 ** random.uniform(low, high)


def grid(random):
    """The cells' numbers, and the two cells of each face. One grid in twelve is large enough for multigrid."""
    cells = 20000 if random.random() < 1 / 12 else power(random, 1.5, 3.4)
    dimensions = random.choice([1, 2, 2, 2, 3]) if cells < 2000 else 2
    shape = [max(3, round(cells ** (1 / dimensions) * random.uniform(0.8, 1.2))) for _ in range(dimensions)]
    ids = np.arange(np.prod(shape)).reshape(shape)
    low = np.concatenate([np.delete(ids, -1, axis).ravel() for axis in range(dimensions)])
    high = np.concatenate([np.delete(ids, 0, axis).ravel() for axis in range(dimensions)])
    return ids, low, high


def conductances(random, ids, low, high, about):
    kind = random.choice(["even", "layers", "inclusions", "lognormal", "barrier", "graded", "ties"])
    contrast = power(random, 1, 12)
    about.append(f"{kind} {contrast:.0e}")
    place = np.stack([axis.ravel() / size for axis, size in zip(np.indices(ids.shape), ids.shape, strict=True)])
    k = 1 + random.random(ids.size)
    if kind == "layers":
        k /= np.where((place[0] * random.choice([3, 5, 7])).astype(int) % 2, contrast, 1)
    elif kind == "inclusions":
        for centre in random.uniform(0.2, 0.8, (random.integers(1, 6), ids.ndim, 1)):
            k[np.linalg.norm(place - centre, axis=0) < random.uniform(0.04, 0.2)] = contrast
    elif kind == "lognormal":
        k = contrast ** (random.standard_normal(ids.size) / 6)
    elif kind == "graded":
        k *= contrast ** np.sin(np.pi * place[0])
    faces = 2 / (1 / k[low] + 1 / k[high])
    if kind == "barrier":
        faces[(place[0, low] * 3).astype(int) != (place[0, high] * 3).astype(int)] /= contrast
    elif kind == "ties":
        faces[random.random(faces.size) < 0.03] *= contrast
    return faces


def laplacian(n, low, high, faces):
    identity = sp.identity(n, format="csr")
    difference = identity[high] - identity[low]
    return (difference.T @ sp.diags(faces) @ difference).tocsr()


def hold(random, a, b, held, values, about):
    """Prescribes x in one of the three ways that codes do."""
    way = random.choice(["robin", "identity", "penalty"])
    about.append(way)
    mask, x = np.zeros(len(b)), np.zeros(len(b))
    mask[held], x[held] = 1, values
    if way == "identity":
        return (sp.diags(1 - mask) @ a + sp.diags(mask)).tocsr(), (1 - mask) * b + x
    springs = mask * (a.diagonal() if way == "robin" else a.diagonal().max() * power(random, 8, 30))
    return (a + sp.diags(springs)).tocsr(), b + springs * x


def source(random, n):
    kind = random.integers(4)
    if kind == 0:
        return np.zeros(n)
    if kind == 1:
        return 1.0 * (np.arange(n) == random.integers(n))
    return random.standard_normal(n) if kind == 2 else np.ones(n)


def diffusion(random, cells=None, may_have_offset=True):
    ids, low, high = cells or grid(random)
    n, about = ids.size, [f"diffusion {ids.shape}"]
    faces = conductances(random, ids, low, high, about)
    a = laplacian(n, low, high, faces)
    if random.random() < 0.25:
        about.append("wind")
        wind = faces * power(random, -1, 2)
        a = a + sp.coo_matrix((np.r_[wind, -wind], (np.r_[high, high], np.r_[high, low])), shape=(n, n))
    offset = power(random, 1, 6) if may_have_offset and random.random() < 0.35 else 0
    about.append(f"offset {offset:.0e}")
    b = source(random, n) * np.median(faces) / n
    if random.random() < 0.2:
        about.append("mass")
        mass = np.median(faces) * power(random, -4, 3)
        a, b = a + mass * sp.identity(n), b + mass * offset
    top, bottom = ids[0].ravel(), ids[-1].ravel()
    values = offset + np.r_[np.ones(top.size), np.zeros(bottom.size)]
    a, b = hold(random, a, b, np.r_[top, bottom], values, about)
    return System(a, b, [np.arange(n)], about)


def in_units(random, system):
    """Each field's unknowns and equations get units of their own."""
    rows, columns = np.ones(len(system.b)), np.ones(len(system.b))
    way = random.choice(["both", "symmetric", "unit diagonal"])
    for each in system.fields:
        columns[each] = power(random, -6, 6)
        rows[each] = {"both": power(random, -9, 9), "symmetric": columns[each], "unit diagonal": 1 / columns[each]}[way]
    system.about.append(f"units {way}")
    system.a, system.b = (sp.diags(rows) @ system.a @ sp.diags(columns)).tocsr(), rows * system.b
    return system


def coupled_fields(random):
    cells = grid(random)
    one, other = diffusion(random, cells), diffusion(random, cells, may_have_offset=False)
    n = len(one.b)

    def coupling(part):
        strength = random.choice([0, power(random, -6, -1)]) / n
        return strength * sp.diags(np.minimum(part.a.diagonal(), np.median(part.a.diagonal())))

    a = sp.bmat([[one.a, coupling(one)], [coupling(other), other.a]], format="csr")
    order = random.choice([np.arange(2 * n), np.arange(2 * n).reshape(2, n).T.ravel()])
    fields = [np.flatnonzero(order < n), np.flatnonzero(order >= n)]
    return in_units(random, System(a[order][:, order], np.r_[one.b, other.b][order], fields, one.about + other.about))


def separate_regions(random):
    parts = [diffusion(random) for _ in range(random.integers(2, 4))]
    b = np.concatenate([part.b * power(random, -10, 0) for part in parts])
    fields = np.split(np.arange(len(b)), np.cumsum([len(part.b) for part in parts])[:-1])
    about = ["regions", *(word for part in parts for word in part.about)]
    return System(sp.block_diag([part.a for part in parts], format="csr"), b, fields, about)


def truss(random):
    """A braced steel strip in SI units, clamped at one end, and loaded or moved at the other."""
    ids = np.arange(random.integers(8, 60) * 6).reshape(-1, 6)
    place = np.stack(np.indices(ids.shape), axis=-1).reshape(-1, 2)
    pairs = [(ids[:-1], ids[1:]), (ids[:, :-1], ids[:, 1:]), (ids[:-1, :-1], ids[1:, 1:]), (ids[:-1, 1:], ids[1:, :-1])]
    low, high = (np.concatenate([pair[end].ravel() for pair in pairs]) for end in (0, 1))
    along = place[high] - place[low]
    columns = np.c_[2 * high, 2 * high + 1, 2 * low, 2 * low + 1].ravel()
    stretch = sp.csr_matrix((np.c_[along, -along].ravel(), (np.repeat(np.arange(low.size), 4), columns)))
    contrast = power(random, -8, 8)
    stiffness = 2e11 * (1 + random.random(low.size)) * np.where(place[low, 0] // 3 % 3 == 1, contrast, 1)
    a, b = (stretch.T @ sp.diags(stiffness) @ stretch).tocsr(), np.zeros(2 * ids.size)
    about = [f"truss {ids.shape} {contrast:.0e}"]
    held, values = np.arange(12), np.zeros(12)
    if random.random() < 0.5:
        held, values = np.r_[held, 2 * ids[-1] + 1], np.r_[values, np.full(6, 1e-3)]
    else:
        b[-1] = 1e4
    a, b = hold(random, a, b, held, values, about)
    return System(a, b, [np.arange(len(b))], about)


def plate(random):
    sizes = [random.integers(20, 1500)] if random.random() < 0.5 else random.integers(6, 45, 2)
    lines = [sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(n, n)) for n in sizes]
    bending = lines[0] if len(lines) == 1 else sp.kronsum(*lines)
    a = (bending @ bending).tocsr() * power(random, -3, 9)
    n = a.shape[0]
    b = a @ random.standard_normal(n) if random.random() < 0.4 else 1 + source(random, n)
    return System(a, b, [np.arange(n)], [f"plate {sizes}"])


def darcy(random):
    ids, low, high = grid(random)
    n, about = ids.size, [f"darcy {ids.shape}"]
    faces = np.r_[conductances(random, ids, low, high, about), np.ones(2 * ids[0].size)]
    identity = sp.identity(n, format="csr")
    gradient = sp.vstack([identity[high] - identity[low], identity[ids[0].ravel()], identity[ids[-1].ravel()]])
    offset = power(random, 1, 4) * random.integers(2)
    b = np.r_[np.zeros(low.size), np.full(ids[0].size, offset + 1), np.full(ids[0].size, offset), np.zeros(n)]
    a = sp.bmat([[sp.diags(1 / faces), gradient], [gradient.T, None]], format="csr")
    return in_units(random, System(a, b, np.split(np.arange(len(b)), [faces.size]), about))


def at_rest(random):
    """Flow under a load that the pressure alone balances. The flux is zero, and so has no digits to judge."""
    ids, low, high = grid(random)
    identity = sp.identity(ids.size, format="csr")
    gradient = sp.vstack([identity[high] - identity[low], identity[ids[0].ravel()]])
    a = sp.bmat([[sp.diags(1 + random.random(gradient.shape[0])), gradient], [gradient.T, None]], format="csr")
    b = np.r_[gradient @ random.integers(1, 100, ids.size), np.zeros(ids.size)] * random.choice([1, 0.1])
    return System(a, b, [gradient.shape[0] + np.arange(ids.size)], [f"at rest {ids.shape}"])


def unsolvable(random):
    """Small whole numbers, so that A is exactly singular."""
    n = random.integers(2, 30)
    if random.random() < 0.5:
        left, right = random.integers(-4, 5, (2, n, n - 1))
        a = sp.csr_matrix(1.0 * left @ right.T)
    else:
        signs = sp.diags(random.choice([-3.0, 1.0, 2.0], n * n))
        ids = np.arange(n * n).reshape(n, n)
        low, high = np.r_[ids[:-1].ravel(), ids[:, :-1].ravel()], np.r_[ids[1:].ravel(), ids[:, 1:].ravel()]
        a = (signs @ laplacian(n * n, low, high, 1.0 * random.integers(1, 9, low.size)) @ signs).tocsr()
    b = 1 + random.random(a.shape[0])
    outside = np.linalg.svd(a.toarray())[0][:, -1]
    b += outside * np.sign(outside @ b)
    return System(a, b, [], [f"unsolvable {a.shape}"], has_solution=False)


def singular(random):
    """A consistent system whose null space is not the constants. Any of its solutions will do."""
    ids, low, high = grid(random)
    about = [f"singular {ids.shape}"]
    if random.random() < 0.5:
        scale = sp.diags(1 + random.random(ids.size))
        a = scale @ laplacian(ids.size, low, high, 1 + 9 * random.random(low.size)) @ scale
    else:
        identity = sp.identity(ids.size, format="csr")
        gradient = identity[high] - identity[low]
        a = gradient @ sp.diags(1 + random.random(ids.size)) @ gradient.T
    return System(a.tocsr(), a @ random.standard_normal(a.shape[0]), [], about)


def error_in(x, exact, system):
    """The worst of all fields, against the field, what varies in it, and its change from the guess."""
    worst = 0.0
    for each in system.fields:
        size = np.linalg.norm(exact[each])
        sizes = [size, np.linalg.norm(exact[each] - exact[each].mean())]
        if system.guess is not None:
            sizes.append(np.linalg.norm(exact[each] - system.guess[each]))
        worst = max(worst, np.linalg.norm(x[each] - exact[each]) / max(min(sizes), 1e-9 * size, 1e-300))
    return float(worst)


def refined_direct_solve(system):
    """x with residuals in extended precision, and the size of its last correction."""
    rows = 1 / abs(system.a).max(axis=1).toarray().ravel()
    try:
        factors = splu((sp.diags(rows) @ system.a).tocsc())
    except RuntimeError:
        return np.zeros(len(system.b)), np.inf
    a, x = system.a.astype(np.longdouble), np.zeros(len(system.b), np.longdouble)
    iterates = []
    for _ in range(9):
        x = x + factors.solve(rows * (system.b - a @ x).astype(float))
        iterates.append(x)
    return x, iterates[-4:-1]


def system_for(seed):
    random = np.random.default_rng(seed)
    kinds = (
        [diffusion] * 6
        + [coupled_fields] * 4
        + [separate_regions, truss, truss, plate, darcy, at_rest, singular, unsolvable]
    )
    system = kinds[random.integers(len(kinds))](random)
    exact, earlier = refined_direct_solve(system) if system.fields else (None, np.inf)
    if exact is not None and random.random() < 0.3:
        change = power(random, -8, -1)
        system.about.append(f"guess {change:.0e}")
        wave = np.cos(np.arange(len(exact)) * power(random, -3, 0.4))
        system.guess = (exact * (1 + change * wave)).astype(float)
    has_digits = earlier is not np.inf and all(error_in(x, exact, system) < 1e-7 for x in earlier)
    return system, exact if has_digits else None, SETTINGS[random.integers(len(SETTINGS))]


def judge(seed, device="cpu"):
    """The verdict on one system: right, wrong, unsolved, refused (rightly) or unknown; and what happened."""
    system, exact, settings = system_for(seed)
    result = krylite.solve(system.a, system.b, system.guess, check=False, device=device, **settings)
    error = np.nan if exact is None else error_in(result.x, exact, system)
    story = (
        f"seed {seed}: {result.status} after {result.iterations}, error {error:.0e}, estimated "
        f"{result.estimated_error:.0e}, residual {result.relative_residual:.0e}; {settings}; {', '.join(system.about)}"
    )
    if not system.has_solution:
        return "wrong" if result else "refused", story
    if not system.fields:
        error = np.linalg.norm(system.b - system.a @ result.x) / np.linalg.norm(system.b)
    elif exact is None:
        return "unknown", story
    if result:
        return "right" if error <= MOST_ERROR else "wrong", story
    return "unsolved with named settings" if settings else "unsolved", story


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("count", type=int, nargs="?", default=3000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    tally = collections.Counter()
    for seed in range(arguments.first, arguments.first + arguments.count):
        verdict, story = judge(seed, arguments.device)
        tally[verdict] += 1
        if verdict.startswith(("wrong", "unsolved")):
            print(f"{verdict}: {story}", flush=True)
    print(dict(tally))
    return int(tally["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
