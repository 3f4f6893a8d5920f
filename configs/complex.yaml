# A complex system: damped waves on a string. A system is complex if its matrix, right-hand side or initial guess is.
problem:
  matrix: data/helmholtz.mtx
  rhs: row_sums
