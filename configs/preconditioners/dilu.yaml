# Multicolour DILU. Its blocks are the unknowns of a node, of which this equation has one.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: dilu
