# x passes through shared memory, one block of columns at a time.
problem:
  generator: density
  random: {rows: 1000, density: 0.05}
storage:
  format: csr
  kernel: shared_column_block
