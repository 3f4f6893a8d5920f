# Jacobi divides by the diagonal. It costs almost nothing.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: jacobi
