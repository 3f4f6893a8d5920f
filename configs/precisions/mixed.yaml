# Iterations in single precision and corrections in double. The tolerance is that of a double-precision solve.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
precision: mixed
