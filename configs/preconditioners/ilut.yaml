# Threshold ILU with scaling, matching and pivoting: for weak or zero diagonals.
problem:
  matrix: ../data/convection.mtx
preconditioner:
  type: ilut
  drop_tolerance: 1e-2
  fill_limit: 5
