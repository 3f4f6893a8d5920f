# Multigrid from other parts: one multicolour ILU(0) sweep each way, and sparse LU on a larger coarsest level.
problem:
  equation: poisson
  grid: {dimensions: 3, points: 24}
preconditioner:
  type: amg
  sweeps: 1
  coarse_size: 1000
  smoother: {type: ilu0, ordering: multicolor}
  coarse: {type: lu}
