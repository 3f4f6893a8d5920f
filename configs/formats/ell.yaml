# ELL pads every row to the longest, so it suits rows of about equal length.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: ell
