# A preconditioner for each field, here the two displacements of a node. problem.fields can name others.
problem:
  equation: elasticity
  plane: stress
  mesh: ../data/bracket.msh
  materials:
    steel: {young: 210e9, poisson_ratio: 0.3}
  boundary:
    ceiling: {displacement: [0, 0]}
    tip: {traction: [0, -5e6]}
solver: {method: cg}
preconditioner:
  type: field_split
  fields:
    0: {type: amg, smoother: {type: ssor}}
    1: {type: lu}
