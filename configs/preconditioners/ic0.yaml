# Incomplete Cholesky on the pattern of the matrix, for symmetric positive definite matrices.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: ic0
