# Restarted GMRES, for any matrix. A longer cycle takes fewer iterations and more memory.
problem:
  matrix: ../data/convection.mtx
solver:
  method: gmres
  restart: 20
