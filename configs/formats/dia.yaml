# DIA stores whole diagonals and no column indices, and only half of a symmetric matrix.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: dia
