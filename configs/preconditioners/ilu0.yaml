# Incomplete LU on the pattern of the matrix: fewer iterations, each of which costs more.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: ilu0
