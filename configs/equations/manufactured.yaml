# A known solution. Each step of problem.refine divides the errors by four.
problem:
  equation: poisson
  grid: {dimensions: 2, points: 31}
  exact: sin(pi * x) * exp(y)
  source: (pi^2 - 1) * sin(pi * x) * exp(y)
  boundary:
    ymax: {robin: [2, 3 * sin(pi * x) * exp(y)]}
    rest: {dirichlet: exact}
