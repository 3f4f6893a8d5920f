# BiCGSTAB, for matrices that are not symmetric. Its memory does not grow with the iterations.
problem:
  matrix: ../data/convection.mtx
solver:
  method: bicgstab
