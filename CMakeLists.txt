cmake_minimum_required(VERSION 3.25)
project(krylite VERSION 0.1.0 DESCRIPTION "Sparse linear solvers for GPUs and CPUs" LANGUAGES CXX)

set(KRYLITE_CUDA AUTO CACHE STRING "Build the CUDA module: AUTO (if nvcc is found), ON or OFF")
set(KRYLITE_MPI AUTO CACHE STRING "Build the MPI module: AUTO (if MPI is found), ON or OFF")
option(KRYLITE_APPS "Build the krylite program" ${PROJECT_IS_TOP_LEVEL})
option(KRYLITE_INSTALL "Add the rules for cmake --install and CPack" ${PROJECT_IS_TOP_LEVEL})
option(KRYLITE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KRYLITE_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(KRYLITE_PYTHON "Build the Python package; needs nanobind" OFF)
option(KRYLITE_WERROR "Treat compiler warnings as errors" OFF)
option(KRYLITE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(KRYLITE_FUZZ "Build nothing but the fuzzer of the file parsers, with clang" OFF)

include(cmake/settings.cmake)
if(KRYLITE_FUZZ)
    add_subdirectory(tests/fuzz)
    return()
endif()
include(cmake/find_cuda.cmake)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)
find_package(muparser REQUIRED)

# In the numerical rooms, a source is built once for each device, unless its folder is cpu or cuda (for that device
# alone) or host (plain C++ that both use).
krylite_glob_tree(numerical_sources *.cpp core sparse precond solvers api)
krylite_glob_tree(cuda_sources *.cu core sparse precond solvers)
foreach(kind portable cpu host)
    set(${kind}_sources ${numerical_sources})
endforeach()
list(FILTER portable_sources EXCLUDE REGEX "/(cpu|host|mpi)/[^/]*$")
list(FILTER cpu_sources INCLUDE REGEX "/(cpu|api/host)/[^/]*$")
list(FILTER host_sources INCLUDE REGEX "/host/[^/]*$")
list(REMOVE_ITEM host_sources ${cpu_sources})
krylite_glob_tree(front_sources *.cpp problems io apps/run apps/inspect bindings/c)
list(FILTER front_sources EXCLUDE REGEX "_module\\.cpp$")
krylite_glob(study_sources *.cpp apps/study)
# Nothing in a study's bookkeeping is hot, and JSON and text are slow to optimise.
set_source_files_properties(${study_sources} PROPERTIES COMPILE_OPTIONS -O1)

# These loops gather, and the compiler's vector code for that is slower than scalar code.
set_source_files_properties(sparse/formats/sell.cpp sparse/formats/csr.cpp sparse/triangular/cpu/sweep_by_pieces.cpp
                            precond/factorization/cpu/ilu0_elimination.cpp
                            PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)

add_library(krylite_host OBJECT ${host_sources})
target_link_libraries(krylite_host PRIVATE krylite_settings OpenMP::OpenMP_CXX Eigen3::Eigen ${CMAKE_DL_LIBS})

add_library(krylite_objects OBJECT ${portable_sources} ${cpu_sources} ${front_sources} ${study_sources})
set(dependencies krylite_settings krylite_host OpenMP::OpenMP_CXX Eigen3::Eigen yaml-cpp nlohmann_json::nlohmann_json
                 ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_link_libraries(krylite_objects PRIVATE ${dependencies})
target_include_directories(krylite_objects SYSTEM PRIVATE ${LibArchive_INCLUDE_DIRS})

# Modules that are loaded on first use, so that a program that only solves needs neither of their libraries.
add_library(krylite_archive MODULE io/libarchive_module.cpp)
target_link_libraries(krylite_archive PRIVATE krylite_settings LibArchive::LibArchive)
add_library(krylite_formula MODULE problems/muparser_module.cpp)
target_link_libraries(krylite_formula PRIVATE krylite_settings muparser::muparser)

# What users link. It exports only the names of include/krylite.
add_library(krylite SHARED)
add_library(krylite::krylite ALIAS krylite)
target_include_directories(krylite PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(krylite PUBLIC cxx_std_20)
target_link_libraries(krylite PRIVATE krylite_objects ${dependencies})
target_link_options(krylite PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
# Before 1.0, a minor version may change the binary interface. The run path leads to the modules.
set_target_properties(krylite PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    BUILD_RPATH $ORIGIN INSTALL_RPATH $ORIGIN LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
add_dependencies(krylite krylite_archive krylite_formula)
include(cmake/fortran.cmake)
krylite_add_fortran(${PROJECT_SOURCE_DIR}/bindings/fortran/krylite.f90)

# The same code for the program and the tests, which need more than those names.
add_library(krylite_internal STATIC EXCLUDE_FROM_ALL)
target_link_libraries(krylite_internal PRIVATE krylite_objects ${dependencies})
add_dependencies(krylite_internal krylite_archive krylite_formula)
# api/host/fork.cpp works by being loaded, and the linker would leave it in the archive.
target_link_options(krylite_internal INTERFACE LINKER:--undefined=krylite_fork_handler)

if(krylite_has_cuda)
    add_subdirectory(cmake/cuda)
    target_compile_definitions(krylite_objects PRIVATE KRYLITE_CUDA_MODULE="$<TARGET_FILE_NAME:krylite_cuda>")
    add_dependencies(krylite krylite_cuda)
endif()

if(KRYLITE_MPI STREQUAL "AUTO")
    find_package(MPI QUIET COMPONENTS CXX)
elseif(KRYLITE_MPI)
    find_package(MPI REQUIRED COMPONENTS CXX)
endif()
if(KRYLITE_MPI AND MPI_CXX_FOUND)
    add_subdirectory(core/mpi)
    add_dependencies(krylite krylite_mpi)
endif()

if(KRYLITE_APPS OR KRYLITE_TESTS)
    add_subdirectory(apps)
    if(TARGET krylite_mpi)
        add_dependencies(krylite_program krylite_mpi)
    endif()
endif()
if(KRYLITE_INSTALL AND NOT SKBUILD)
    include(cmake/install.cmake)
endif()
if(KRYLITE_BENCHMARKS)
    add_subdirectory(bench)
endif()
if(KRYLITE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(KRYLITE_PYTHON)
    add_subdirectory(bindings/python)
endif()
