# Reverse Cuthill-McKee order narrows the band, which helps ILU(0) on a badly numbered mesh.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 16}
preconditioner:
  type: ilu0
  ordering: rcm
