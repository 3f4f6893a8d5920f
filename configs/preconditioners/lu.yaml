# Complete sparse LU: the method only refines its answer.
problem:
  matrix: ../data/helmholtz.mtx
preconditioner:
  type: lu
