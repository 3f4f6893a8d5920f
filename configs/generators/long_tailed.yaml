# Most rows are short and a few are very long: hard for ell, and for one thread a row.
problem:
  generator: long_tailed
  random: {rows: 20000, row_length: 15, seed: 1}
