# The non-zeros are split evenly among the GPU's threads, however long the rows are.
problem:
  generator: long_tailed
  random: {rows: 4000}
storage:
  format: csr
  kernel: merge_path
