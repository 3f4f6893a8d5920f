# The vendor's product, for comparison. On the CPU, Krylite's own CSR kernel runs instead.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: csr
  kernel: cusparse
