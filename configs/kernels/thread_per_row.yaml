# One GPU thread for each row: for very short rows.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: csr
  kernel: thread_per_row
