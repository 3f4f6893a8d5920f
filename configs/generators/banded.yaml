# Entries near the diagonal, so that x stays in cache. Without bandwidth the band is full, which suits dia.
problem:
  generator: banded
  random: {rows: 20000, row_length: 15, bandwidth: 100, seed: 1}
