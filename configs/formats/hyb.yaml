# HYB keeps the first ell_width entries of each row in ELL, and the rest in COO.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: hyb
  ell_width: 6
