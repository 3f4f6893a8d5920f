# Symmetric over-relaxation: one sweep forward and one back, with nothing to factorise.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: ssor
