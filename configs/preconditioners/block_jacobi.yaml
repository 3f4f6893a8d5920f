# Block Jacobi inverts the diagonal blocks. It suits several unknowns at each node.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: block_jacobi
  block_size: 4
