#!/usr/bin/env python3
"""Cools a square plate by implicit time steps that grow, and checks the result against the exact decay."""

import numpy as np
import scipy.sparse as sp

import krylite

points = 100
h = 1 / (points + 1)
line = sp.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(points, points)) / h**2
laplacian = sp.kronsum(line, line, format="csr")
identity = sp.identity(points**2, format="csr")

wave = np.sin(np.pi * h * np.arange(1, points + 1))
temperature = exact = np.outer(wave, wave).ravel()
decay_rate = 8 / h**2 * np.sin(np.pi * h / 2) ** 2

steps = np.geomspace(1e-4, 1e-2, 10)
solver = krylite.Solver(identity + steps[0] * laplacian, rtol=1e-10)
for step in steps:
    solver.update_values(identity + step * laplacian)
    temperature = solver.solve(temperature, x0=temperature).x
    exact = exact / (1 + step * decay_rate)

error = np.abs(temperature - exact).max()
print(f"{solver.config['solver.method']} on {solver.device}: the largest error is {error:.1e}")
raise SystemExit(0 if error < 1e-8 else 1)
