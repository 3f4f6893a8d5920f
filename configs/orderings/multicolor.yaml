# Rows of one colour do not depend on each other, so a sweep takes them all at once. It may cost more iterations.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: ilu0
  ordering: multicolor
