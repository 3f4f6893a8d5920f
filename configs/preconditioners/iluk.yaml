# Incomplete LU that also keeps two generations of fill.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: iluk
  fill_levels: 2
