# BSR keeps one column index for each dense block. Without block_size, the size is detected.
problem:
  generator: banded
  random: {rows: 4000, row_length: 31}
storage:
  format: bsr
  block_size: 2
