# Each tile of rows stages its part of x in shared memory: for a narrow band.
problem:
  generator: banded
  random: {rows: 4000, bandwidth: 100}
storage:
  format: csr
  kernel: shared_row_tile
  block_threads: 256
