# The next entries are loaded while the present ones are multiplied.
problem:
  generator: uniform
  random: {rows: 4000, row_length: 64}
storage:
  format: csr
  kernel: prefetch
