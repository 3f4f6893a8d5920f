# CG with each preconditioner, on Poisson's equation in a square.
study:
  title: Preconditioners for CG
  true_residual: true
  error: true
problem:
  equation: poisson
  grid: {dimensions: 2}
solver:
  method: cg
sweep:
  problem.grid.points: [32, 64, 128, 256]
  variants:
    - {name: Jacobi, preconditioner: {type: jacobi}}
    - {name: Chebyshev, preconditioner: {type: chebyshev, degree: 4}}
    - {name: SSOR, preconditioner: {type: ssor, omega: 1.8}}
    - {name: IC(0), preconditioner: {type: ic0}}
    - {name: plain AMG, preconditioner: {type: amg, aggregation: plain}}
    - {name: smoothed AMG, preconditioner: {type: amg, aggregation: smoothed}}
