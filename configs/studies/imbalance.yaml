# Ways to share a product among threads, as the rows grow more uneven. Each matrix has about 15 entries a row, and the
# `imbalance` column is its longest row over its mean. CSR's kernels differ only on a GPU: a CPU has one for them all.
study:
  title: Kernels on uneven rows
  task: product
problem:
  random: {rows: 100000, row_length: 15, density: 0.00015}
sweep:
  problem.generator: [uniform, density, long_tailed]      # equal, binomial and Pareto row lengths
  variants:
    - {name: a thread a row, storage: {format: csr, kernel: thread_per_row}}
    - {name: part of a warp a row, storage: {format: csr, kernel: sub_warp}}
    - {name: a warp a row, storage: {format: csr, kernel: warp_per_row}}
    - {name: work queue, storage: {format: csr, kernel: work_queue}}
    - {name: merge path, storage: {format: csr, kernel: merge_path}}
    - {name: segmented scan (COO), storage: {format: coo}}
    - {name: sorted slices (SELL), storage: {format: sell}}
