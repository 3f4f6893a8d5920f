# An inner solve as the preconditioner. It varies from call to call, so the method outside is flexible.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
solver: {method: fgmres}
preconditioner:
  type: krylov
  method: cg
  max_iterations: 5
  preconditioner: {type: ssor}
