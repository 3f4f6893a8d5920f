# Rows of one length with columns anywhere: no padding, but x is read at random.
problem:
  generator: uniform
  random: {rows: 20000, row_length: 15, seed: 1}
