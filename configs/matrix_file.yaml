# A system from files. Paths are relative to this file.
problem:
  matrix: data/convection.mtx
  rhs: data/convection_rhs.mtx
# Each of these is written only if it is named:
# output:
#   solution: x.mtx
#   history: history.csv
#   report: report.json
