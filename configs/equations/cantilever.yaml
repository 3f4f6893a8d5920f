# A beam under its own weight, on the built-in box mesh.
problem:
  equation: elasticity
  grid: {size: [1, 0.25, 0.25], points: 31}
  young: 70e9
  poisson_ratio: 0.33
  body_force: [0, 0, -2700 * 9.81]
  boundary:
    xmin: {displacement: 0}
