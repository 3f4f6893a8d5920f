# Conjugate gradients, for symmetric positive definite matrices.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
solver:
  method: cg
