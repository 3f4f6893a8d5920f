# A decaying substance that a flow carries down a channel, by finite differences.
problem:
  equation: diffusion
  grid: {dimensions: 2, size: [4, 1], points: 159}
  diffusivity: 0.005
  velocity: [4 * y * (1 - y), 0]
  reaction: 0.1
  source: exp(-200 * ((x - 0.5)^2 + (y - 0.3)^2))
  boundary:
    xmin: {dirichlet: 0}
    rest: {neumann: 0}
