# The 3D Poisson equation with a million unknowns, on the GPU if there is one.
problem:
  equation: poisson
  grid:
    dimensions: 3
    points: 100
solver:
  method: cg
  rtol: 1e-8
preconditioner:
  type: jacobi
