# A right-hand side with three columns. They share each pass over the matrix, and the solution has three columns too.
problem:
  matrix: data/convection.mtx
  rhs: data/convection_sources.mtx
