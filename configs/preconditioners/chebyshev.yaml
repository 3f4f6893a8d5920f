# Chebyshev trades iterations, and their inner products, for more products with the matrix.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: chebyshev
  degree: 3
