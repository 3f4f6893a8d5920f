# The product y = A x in each storage format. A format that does not suit a matrix is refused, and its row says why.
study:
  title: Storage formats
  task: product
problem:
  random: {rows: 10000, row_length: 15}
parts:
  - name: Formats on three kinds of rows
    sweep:
      problem.generator: [uniform, banded, long_tailed]
      storage.format: [csr, coo, csc, ell, hyb, sell, dia, bsr]
  - name: The width of HYB
    storage: {format: hyb}
    sweep:
      problem.generator: [uniform, long_tailed]
      storage.ell_width: [0, 4, 8, 12, 15, 20, 30, 60]
  - name: Where dense wins
    problem: {generator: density, random: {rows: 1000}}
    sweep:
      storage.format: [csr, dense]
      problem.random.density: [0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1]
