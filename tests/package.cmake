# Installs the build, moves it, and uses it as a user would. Run with -DBUILD=FOLDER -DCXX=COMPILER -DLIBDIR=lib -P.
set(scratch ${BUILD}/package-test)
set(prefix ${scratch}/moved)
macro(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endmacro()

file(REMOVE_RECURSE ${scratch})
run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${scratch}/installed OUTPUT_QUIET)
file(RENAME ${scratch}/installed ${prefix})
set(examples ${prefix}/share/krylite/examples)
run(${prefix}/bin/krylite solve ${prefix}/share/krylite/configs/poisson3d.yaml --set problem.grid.points=16)

run(nm --dynamic --defined-only --demangle --format=just-symbols ${prefix}/${LIBDIR}/libkrylite.so OUTPUT_VARIABLE names)
string(REGEX MATCHALL "[^\n]+" names "${names}")
set(classes "Communicator|Context|Error|Matrix|Multiplier|Options|Product|Solver|TriangularSolver")
list(FILTER names EXCLUDE REGEX "^krylite_|^krylite::((${classes})[<:]|device_for_host_system|name_of|run_study)|^[a-z ]+ for krylite::Error$")
if(names)
    message(FATAL_ERROR "libkrylite exports names that are not public: ${names}")
endif()

set(ENV{PKG_CONFIG_PATH} ${prefix}/${LIBDIR}/pkgconfig)
run(pkg-config --cflags --libs krylite OUTPUT_VARIABLE flags)
separate_arguments(flags UNIX_COMMAND ${flags})
run(cc -std=c99 -Wall -Wextra -Wpedantic -Werror ${examples}/c/main.c ${flags} -lm -Wl,-rpath,${prefix}/${LIBDIR}
    -o ${scratch}/by_pkg_config)
run(${scratch}/by_pkg_config)
file(WRITE ${scratch}/plain.yaml "device: cpu\nsolver: {rtol: 1e-10}\n")
file(WRITE ${scratch}/formula.yaml "problem.source: sin(x)\n")
file(ARCHIVE_CREATE OUTPUT ${scratch}/formula.yaml.xz PATHS ${scratch}/formula.yaml FORMAT raw COMPRESSION XZ)
run(cc -std=c99 ${CMAKE_CURRENT_LIST_DIR}/api/modules_test.c ${flags} -Wl,-rpath,${prefix}/${LIBDIR} -o ${scratch}/modules_test)
run(${scratch}/modules_test ${scratch}/plain.yaml ${scratch}/formula.yaml.xz)
run(gfortran -std=f2018 -fcheck=bounds -J${scratch} ${prefix}/include/krylite/krylite.f90
    ${CMAKE_CURRENT_LIST_DIR}/api/fortran_test.f90 ${flags} -Wl,-rpath,${prefix}/${LIBDIR} -o ${scratch}/fortran_test)
run(${scratch}/fortran_test)

foreach(example eigen c fortran matrix_free time_stepping)
    run(${CMAKE_COMMAND} -S ${examples}/${example} -B ${scratch}/${example} -G Ninja --no-warn-unused-cli
        -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${CXX})
    run(${CMAKE_COMMAND} --build ${scratch}/${example})
    run(${CMAKE_CTEST_COMMAND} --test-dir ${scratch}/${example} --output-on-failure --no-tests=error)
endforeach()
