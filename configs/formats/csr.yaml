# Compressed sparse rows: any matrix, with no padding.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: csr
