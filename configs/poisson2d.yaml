# The 2D Poisson equation. Krylite chooses the format, the method and the preconditioner.
problem:
  equation: poisson
  grid:
    dimensions: 2
    points: 128
