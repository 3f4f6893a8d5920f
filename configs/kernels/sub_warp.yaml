# A few GPU threads for each row: for rows of middling length.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: csr
  kernel: sub_warp
  lanes: 4
