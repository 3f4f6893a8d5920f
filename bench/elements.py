#!/usr/bin/env python3
"""Compares Krylite's finite-element systems, VTK files and assembly times with scikit-fem and meshio."""

import argparse
import gzip
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import meshio
import numpy as np
import numpy.typing
import scipy.sparse.linalg
import skfem
from skfem.helpers import dot, grad
from skfem.models.elasticity import lame_parameters, linear_elasticity

Vector = np.typing.NDArray[np.float64]

NO_SOLVE = ["storage.format=csr", "solver.method=cg", "preconditioner.type=none", "solver.max_iterations=0"]
BOXES = [(skfem.MeshTri, 2, 300), (skfem.MeshTet, 3, 30)]


@dataclass
class Case:
    """One equation on one mesh, held at u = x on its whole boundary."""

    program: Path
    folder: Path
    mesh: skfem.Mesh
    elastic: bool
    geometry: dict[str, Any]

    def krylite(self, command: str, *arguments: str) -> str:
        ones = [1] * self.mesh.dim()
        keys: dict[str, Any] = {"equation": "diffusion", "source": 1, "boundary.rest.dirichlet": "x"}
        if self.elastic:
            held = ["x"] * len(ones)
            keys = {"equation": "elasticity", "young": 1, "body_force": ones, "boundary.rest.displacement": held}
        (self.folder / "run.json").write_text(json.dumps({"problem": keys | self.geometry, "device": "cpu"}))
        call = [str(self.program), command, "run.json", *arguments]
        done = subprocess.run(call, cwd=self.folder, capture_output=True, text=True, check=False)
        if done.returncode > 1:
            sys.exit(done.stderr)
        return done.stdout

    def scikit_fem(self) -> tuple[scipy.sparse.csr_matrix, Vector]:
        element = skfem.ElementTetP1() if self.mesh.dim() == 3 else skfem.ElementTriP1()
        basis = skfem.Basis(self.mesh, skfem.ElementVector(element) if self.elastic else element, intorder=1)
        if self.elastic:
            stiffness = linear_elasticity(*lame_parameters(1, 0.3))
            return stiffness.assemble(basis), skfem.LinearForm(lambda v, _: sum(v)).assemble(basis)
        laplace = skfem.BilinearForm(lambda u, v, _: dot(grad(u), grad(v)))
        return laplace.assemble(basis), skfem.LinearForm(lambda v, _: v).assemble(basis)

    def held(self, a: scipy.sparse.csr_matrix, b: Vector) -> tuple[scipy.sparse.csr_matrix, Vector]:
        """The system with its boundary values, in Krylite's form."""
        components = self.mesh.dim() if self.elastic else 1
        fixed = np.repeat(np.isin(np.arange(self.mesh.nvertices), self.mesh.boundary_nodes()), components)
        given = fixed * np.repeat(self.mesh.p[0], components)
        free = scipy.sparse.diags(1.0 - fixed)
        return free @ a @ free + scipy.sparse.diags(fixed * a.diagonal()), free @ (b - a @ given) + a.diagonal() * given

    def differences(self) -> list[float]:
        """Of A, of b and of the solution in the VTK file, each over its largest entry."""
        a, b = self.held(*self.scikit_fem())
        x = scipy.sparse.linalg.spsolve(a.tocsc(), b)

        self.krylite("convert", "A.npz", "--write-rhs", "b.npy")
        self.krylite("solve", "-o", "x.vtu", "--set", "solver.rtol=1e-12")
        fields = meshio.read(self.folder / "x.vtu").point_data
        our_x = fields["displacement"][:, : self.mesh.dim()] if self.elastic else fields["u"]
        ours = scipy.sparse.load_npz(self.folder / "A.npz"), np.load(self.folder / "b.npy").ravel(), our_x.ravel()
        return [float(abs(one - other).max() / abs(other).max()) for one, other in zip(ours, (a, b, x), strict=True)]

    def seconds(self) -> tuple[float, float, float]:
        """Best of five: Krylite, then scikit-fem with and without the boundary. Only Krylite's has the meshing."""
        settings = [word for setting in NO_SOLVE for word in ("--set", setting)]
        ours, whole, bare = [], [], []
        for _ in range(5):
            ours.append(json.loads(self.krylite("solve", "--json", *settings))["seconds"]["read"])
            self.mesh = type(self.mesh)(self.mesh.p, self.mesh.t)  # a mesh keeps its mapping and its facets
            start = time.perf_counter()
            system = self.scikit_fem()
            bare.append(time.perf_counter() - start)
            self.held(*system)
            whole.append(time.perf_counter() - start)
        return min(ours), min(whole), min(bare)


def read_mesh(path: Path, folder: Path) -> skfem.Mesh:
    plain = folder / "mesh.msh"
    plain.write_bytes(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    read = meshio.read(plain, "gmsh")
    is_solid = "tetra" in read.cells_dict
    cells = read.cells_dict["tetra" if is_solid else "triangle"]
    used, corners = np.unique(cells, return_inverse=True)
    points = read.points[used, : 3 if is_solid else 2]
    return (skfem.MeshTet if is_solid else skfem.MeshTri)(points.T.copy(), corners.reshape(cells.shape).T.copy())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", type=Path, help="Gmsh files to compare on; with none, assembly is timed")
    parser.add_argument("--program", type=Path, default=Path("build/bin/krylite"))
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    agrees = True
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for elastic, name in enumerate(["diffusion", "elasticity"]):
            for path in arguments.meshes:
                case = Case(program, folder, read_mesh(path, folder), bool(elastic), {"mesh": str(path.resolve())})
                a, b, x = case.differences()
                agrees &= max(a, b) < 1e-12 and x < 1e-8
                print(f"{name:11} {path.name:28} A {a:.1e}  b {b:.1e}  x {x:.1e}")
            for shape, dimensions, side in [] if arguments.meshes else BOXES:
                mesh = shape.init_tensor(*[np.linspace(0, 1, side + 1)] * dimensions)
                box = {"discretisation": "elements", "grid": {"dimensions": dimensions, "points": side - 1}}
                ours, whole, bare = Case(program, folder, mesh, bool(elastic), box).seconds()
                print(f"{name:11} {dimensions}D, {mesh.nelements} cells: {ours:.4f} s", end="; ")
                print(f"scikit-fem {whole:.4f} s, without the boundary {bare:.4f} s")
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
