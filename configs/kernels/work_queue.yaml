# GPU threads take rows from a queue as they become free: for rows of uneven length.
problem:
  generator: long_tailed
  random: {rows: 4000}
storage:
  format: csr
  kernel: work_queue
