# Sliced ELL sorts the rows by length, and pads each slice only to its own longest row.
problem:
  generator: banded
  random: {rows: 4000, bandwidth: 100}
storage:
  format: sell
  column_bits: 16
