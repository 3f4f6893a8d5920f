study:
  title: "</title><script>document.title = 'ran'</script>"
  repeats: 0
device: cpu
problem: {equation: poisson, grid: {dimensions: 2}}
sweep:
  problem.grid.points: [4, 8, 16]
  variants:
    - {name: "<img src=x> & 'co'", preconditioner: {type: jacobi}}
    - {name: "</svg>Größe ≤ 1", preconditioner: {type: ic0}}
    - {name: stops early, solver: {max_iterations: 1}, preconditioner: {type: none}}
