# 32 GPU threads for each row: for long rows.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: csr
  kernel: warp_per_row
