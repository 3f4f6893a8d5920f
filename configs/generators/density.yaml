# A given share of all places is filled. Raise it to see where the dense format wins.
problem:
  generator: density
  random: {rows: 1000, density: 0.05, seed: 1}
