# For a matrix that is mostly full: no indices at all.
problem:
  generator: density
  random: {rows: 300, density: 0.8}
storage:
  format: dense
