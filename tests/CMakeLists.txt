find_package(Catch2 REQUIRED)

add_library(krylite_test_support STATIC support/main.cpp support/matrices.cpp)
target_link_libraries(krylite_test_support PUBLIC krylite_internal krylite_settings Catch2::Catch2 Eigen3::Eigen
                                                  nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
# The tests' own code is not hot, and Eigen and Catch2 are slow to optimise.
target_compile_options(krylite_test_support PUBLIC -O1)
if(KRYLITE_SANITIZE)
    target_compile_options(krylite_test_support PUBLIC -fno-sanitize=undefined)
    # GCC sees a false one in the std::regex that Catch2 uses.
    set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
endif()
target_compile_definitions(krylite_test_support PUBLIC
    KRYLITE_PROGRAM="$<TARGET_FILE:krylite_program>" KRYLITE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# One program for each room. With `on_gpu` it runs a second time on the GPU, or reports itself skipped.
function(krylite_test room)
    krylite_glob(sources *.cpp tests/${room})
    add_executable(test_${room} ${sources})
    target_link_libraries(test_${room} PRIVATE krylite_test_support)
    add_test(NAME ${room} COMMAND test_${room})
    set_tests_properties(${room} PROPERTIES ENVIRONMENT KRYLITE_TEST_DEVICE=cpu)
    if("on_gpu" IN_LIST ARGN)
        add_test(NAME ${room}_on_gpu COMMAND test_${room})
        set_tests_properties(${room}_on_gpu PROPERTIES ENVIRONMENT KRYLITE_TEST_DEVICE=cuda SKIP_RETURN_CODE 77)
    endif()
endfunction()

krylite_test(sparse on_gpu)
krylite_test(precond on_gpu)
krylite_test(solvers on_gpu)
krylite_test(api on_gpu)
add_test(NAME api_beside_other_threads COMMAND test_api [gpu])
set_tests_properties(api_beside_other_threads PROPERTIES ENVIRONMENT KRYLITE_TEST_DEVICE=cuda SKIP_RETURN_CODE 77)
krylite_test(problems)
krylite_test(io)
krylite_test(apps on_gpu)

# Tests of public data are hidden from the runs above, since Catch2 2 cannot report one case as skipped.
add_test(NAME io_real COMMAND test_io [real])
add_test(NAME solvers_real COMMAND test_solvers [real])
add_test(NAME solvers_real_on_gpu COMMAND test_solvers [real])
set_tests_properties(io_real solvers_real PROPERTIES ENVIRONMENT KRYLITE_TEST_DEVICE=cpu)
set_tests_properties(solvers_real_on_gpu PROPERTIES ENVIRONMENT KRYLITE_TEST_DEVICE=cuda SKIP_RETURN_CODE 77)
set_tests_properties(io_real solvers_real solvers_real_on_gpu PROPERTIES SKIP_REGULAR_EXPRESSION "KRYLITE_DATA is not set")

# Ranks talk over shared memory only. 
if(TARGET krylite_mpi AND NOT KRYLITE_SANITIZE)
    set(mpi_environment OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
        OMPI_MCA_btl=^tcp,openib,ofi,uct,usnic OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_mpi_yield_when_idle=1
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
    krylite_glob(sources *.cpp tests/mpi)
    add_executable(test_mpi ${sources})
    target_link_libraries(test_mpi PRIVATE krylite_test_support)
    add_dependencies(test_mpi krylite_mpi)
    foreach(ranks 1 2 3 4)
        add_test(NAME mpi_${ranks} COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:test_mpi>)
        set_tests_properties(mpi_${ranks} PROPERTIES ENVIRONMENT "${mpi_environment}" RUN_SERIAL ON TIMEOUT 300)
    endforeach()

    add_executable(test_mpi_c mpi/c/main.cpp)
    target_link_libraries(test_mpi_c PRIVATE krylite MPI::MPI_CXX)
    target_compile_definitions(test_mpi_c PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    add_test(NAME mpi_c COMMAND ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:test_mpi_c>)
    add_test(NAME mpi_program COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:krylite_program>
             -DMPIEXEC=${MPIEXEC_EXECUTABLE} -DHAS_METIS=$<TARGET_EXISTS:krylite_metis> -DSOURCE=${PROJECT_SOURCE_DIR}
             -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/ranks -P ${CMAKE_CURRENT_SOURCE_DIR}/mpi/program.cmake)
    set_tests_properties(mpi_c mpi_program PROPERTIES ENVIRONMENT "${mpi_environment}" RUN_SERIAL ON TIMEOUT 300)

    add_executable(test_mpi_lifetime mpi/lifetime/main.cpp)
    target_link_libraries(test_mpi_lifetime PRIVATE krylite MPI::MPI_CXX)
    target_compile_definitions(test_mpi_lifetime PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    foreach(scenario started_by_krylite started_by_user one_rank_fails)
        add_test(NAME mpi_${scenario} COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:test_mpi_lifetime> ${scenario})
        set_tests_properties(mpi_${scenario} PROPERTIES ENVIRONMENT "${mpi_environment}" RUN_SERIAL ON TIMEOUT 60)
    endforeach()
    # The job must end with an error. A timeout still fails the test.
    set_tests_properties(mpi_one_rank_fails PROPERTIES WILL_FAIL ON)
endif()

add_test(NAME report_in_browser COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:krylite_program>
         -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/browser -P ${CMAKE_CURRENT_SOURCE_DIR}/browser/check.cmake)
set_tests_properties(report_in_browser PROPERTIES SKIP_REGULAR_EXPRESSION "Chromium is not installed")

# An instrumented library cannot be loaded by the examples, which are built plainly.
if(KRYLITE_INSTALL AND NOT KRYLITE_SANITIZE)
    add_test(NAME package COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCXX=${CMAKE_CXX_COMPILER}
                                  -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/package.cmake)
endif()
