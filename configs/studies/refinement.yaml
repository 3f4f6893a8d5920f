# The error and the cost as the mesh is refined. Both discretisations should show order 2.
study:
  title: Refinement of a Poisson problem
problem:
  equation: diffusion
  grid: {dimensions: 2}
  source: -(x^2 + y^2) * exp(x * y)
  exact: exp(x * y)
  boundary:
    rest: {dirichlet: exact}
solver:
  rtol: 1e-12               # so that the error is the discretisation's, not the solver's
sweep:
  problem.discretisation: [differences, elements]
  preconditioner.type: [jacobi, amg]
  problem.grid.points: [15, 31, 63, 127, 255]
