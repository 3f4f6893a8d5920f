# Iterations in single precision, which cannot reach 1e-8, so the default of solver.rtol is looser.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
precision: single
