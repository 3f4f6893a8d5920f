# MINRES, for symmetric matrices that need not be definite.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
solver:
  method: minres
