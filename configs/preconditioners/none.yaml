# No preconditioner.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: none
