# Heat flows from the ceiling through the bracket, whose other edges give it to air at 20 degrees.
problem:
  equation: diffusion
  mesh: ../data/bracket.msh
  refine: 1
  diffusivity: 45
  boundary:
    ceiling: {dirichlet: 200}
    rest: {robin: [25, 25 * 20]}
