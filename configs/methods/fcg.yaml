# Flexible CG, for symmetric positive definite matrices with a preconditioner that varies from step to step.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
solver:
  method: fcg
