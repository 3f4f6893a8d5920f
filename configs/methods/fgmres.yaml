# Flexible GMRES, for any matrix with a preconditioner that varies. It keeps twice the vectors of GMRES.
problem:
  matrix: ../data/convection.mtx
solver:
  method: fgmres
