# A steel bracket that hangs from the ceiling, with a load at its tip. docs/tutorial.md goes through it.
problem:
  equation: elasticity
  plane: stress
  mesh: ../data/bracket.msh
  refine: 2
  materials:
    steel: {young: 210e9, poisson_ratio: 0.3, body_force: [0, -7850 * 9.81]}
  boundary:
    ceiling: {displacement: [0, 0]}
    tip: {traction: [0, -5e6]}
