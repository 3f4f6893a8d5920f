# The program under mpiexec. One process judges each solution: as its guess, it must need no iteration.
cmake_minimum_required(VERSION 3.25)
file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
set(configs ${SOURCE}/configs)

# Sets `out` and `err`.
function(krylite ranks expected)
    if(ranks GREATER 1)
        set(launcher ${MPIEXEC} -n ${ranks})
    endif()
    execute_process(COMMAND ${launcher} ${PROGRAM} ${ARGN} WORKING_DIRECTORY ${FOLDER} TIMEOUT 60
                    RESULT_VARIABLE status OUTPUT_VARIABLE out ERROR_VARIABLE err)
    if(NOT status STREQUAL expected)
        message(FATAL_ERROR "${ARGN} on ${ranks} ended with ${status}, not ${expected}:\n${out}${err}")
    endif()
    return(PROPAGATE out err)
endfunction()

function(expect_field report value)
    string(JSON found GET "${report}" ${ARGN})
    if(NOT found MATCHES "^${value}$")
        message(FATAL_ERROR "${ARGN} is ${found}, not ${value}:\n${report}")
    endif()
endfunction()

# Sets `report`.
function(check_solution ranks)
    krylite(${ranks} 0 solve ${ARGN} --json --set device=cpu --set solver.rtol=1e-9 -o x.mtx)
    set(report "${out}")
    krylite(1 0 solve ${ARGN} --json --set device=cpu --set solver.stop=plain --set problem.initial_guess=x.mtx)
    expect_field("${out}" 0 iterations)
    expect_field("${out}" 1 ranks)
    expect_field("${report}" ${ranks} ranks)
    foreach(field rows nonzeros)
        string(JSON value GET "${out}" ${field})
        expect_field("${report}" ${value} ${field})
    endforeach()
    return(PROPAGATE report)
endfunction()

function(check_refusal status cause)
    krylite(2 ${status} ${ARGN})
    string(REGEX MATCHALL "error: " messages "${err}")
    if(NOT messages STREQUAL "error: " OR NOT err MATCHES "${cause}" OR NOT out STREQUAL "")
        message(FATAL_ERROR "${ARGN} should say \"${cause}\" once:\n${out}${err}")
    endif()
endfunction()

# Rows that each rank assembles, and the reported configuration once more.
check_solution(3 ${configs}/equations/manufactured.yaml)
string(JSON config GET "${report}" config)
file(WRITE ${FOLDER}/again.json "${config}")
krylite(3 0 solve again.json)

# Slices of a PETSc file, with three right-hand sides that rank 0 reads.
krylite(1 0 convert ${configs}/data/convection.mtx a.petsc)
check_solution(2 a.petsc --rhs ${configs}/data/convection_sources.mtx)

# A complex system too small for all ranks to have rows.
check_solution(3 ${configs}/complex.yaml)

# A mesh in Gmsh's numbering.
check_solution(2 ${configs}/equations/bracket.yaml --set problem.refine=0)
if(HAS_METIS)
    expect_field("${report}" ".*partitioned by METIS.*" notes)
endif()

# Fields reach each rank with its rows, whether rank 0 spreads the matrix or not. Keys of parts stay in the report.
string(REPEAT "0\n1\n" 12 fields)
file(WRITE ${FOLDER}/fields.txt "${fields}")
file(WRITE ${FOLDER}/line.yaml "problem: {equation: poisson, grid: {dimensions: 1, points: 24}}\n")
krylite(1 0 convert line.yaml line.mtx)
foreach(problem line.yaml line.mtx)
    check_solution(2 ${problem} --set problem.fields=fields.txt --set preconditioner.smoother.omega=1.5)
    expect_field("${report}" 1.5 config preconditioner smoother omega)
endforeach()
check_refusal(2 "table of fields is 24 x 1" solve a.petsc --set problem.fields=fields.txt)

check_refusal(2 "absent.mtx: [^(]*\n" solve absent.mtx)
check_refusal(2 "absent/x.mtx" solve a.petsc -o absent/x.mtx)
check_refusal(3 "/dev/full" solve a.petsc -o /dev/full)

# A triangle is refused also where each rank reads its own slice.
file(WRITE ${FOLDER}/triangle.txt "1 1 2\n1 2 -1\n2 2 2\n13 13 2\n13 24 -1\n24 24 2\n")
krylite(1 0 convert triangle.txt triangle.petsc)
check_refusal(2 "problem.mirror" solve triangle.petsc)

check_refusal(2 "only solve" inspect a.petsc)
