import csv
import tempfile
import unittest
from pathlib import Path

import krylite

STUDY = """
study: {repeats: 1}
device: cpu
problem: {equation: poisson, grid: {dimensions: 2}}
solver: {method: cg}
sweep:
  problem.grid.points: [5, 9]
  preconditioner.type: [jacobi, "user:mine"]
"""


def by_diagonal(a):
    diagonal = a.diagonal()
    return krylite.Operator(lambda r: r / diagonal, is_definite=True)


class StudyTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.file, self.folder = Path(scratch.name, "study.yaml"), Path(scratch.name, "out")
        self.file.write_text(STUDY)

    def run_with(self, make, **arguments):
        return krylite.study(self.file, self.folder, registry={"mine": make}, **arguments)

    def test_own_jacobi_matches_the_built_in_one_at_each_size(self):
        rows = self.run_with(by_diagonal, overrides={"solver.rtol": 1e-10}).rows
        self.assertEqual([row.measures["rows"] for row in rows], [25, 25, 81, 81])
        self.assertTrue(all(row and row.measures["relative_residual"] <= 1e-10 for row in rows))
        iterations = [row.measures["iterations"] for row in rows]
        self.assertEqual(iterations[::2], iterations[1::2])
        with open(self.folder / "results.csv", newline="") as table:
            self.assertEqual([line["preconditioner"] for line in csv.DictReader(table)], ["jacobi", "user:mine"] * 2)

    def test_an_exception_fails_only_its_runs(self):
        rows = self.run_with(lambda a: 1 / 0).rows
        self.assertEqual([row.status for row in rows], ["converged", "error"] * 2)
        self.assertIn("ZeroDivisionError", rows[1].message)

    def test_ctrl_c_ends_the_study_and_keeps_its_rows(self):
        def interrupt(r):
            raise KeyboardInterrupt

        with self.assertRaises(KeyboardInterrupt):
            self.run_with(lambda a: interrupt)
        self.assertEqual([row.reused for row in self.run_with(by_diagonal).rows], [True, False, False, False])

    def test_a_monitor_hears_of_each_run_and_can_end_the_study(self):
        heard = []
        done = self.run_with(by_diagonal, monitor=lambda *news: heard.append(news) or news[0] < 1)
        self.assertEqual(heard, [(0, 4, "points 5, jacobi"), (1, 4, "points 5, user:mine")])
        self.assertEqual((len(done.rows), done.planned), (1, 4))
