# For a matrix from a grid, whose rows repeat: each distinct row is kept once, in a table.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: stencil
  values: table
