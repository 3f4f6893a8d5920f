# Reverse Cuthill-McKee brings the entries nearer the diagonal. The solution keeps your numbering.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
storage:
  format: sell
  renumber: rcm
