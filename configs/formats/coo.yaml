# COO keeps a row and a column with each value, so the lengths of the rows do not matter.
problem:
  generator: long_tailed
  random: {rows: 4000}
storage:
  format: coo
