# CSC keeps the entries column by column.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: csc
