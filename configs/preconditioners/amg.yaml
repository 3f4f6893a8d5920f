# Algebraic multigrid, with the hierarchy that pays over many solves.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 24}
solver:
  many_solves: true
preconditioner:
  type: amg
