# The Python package. In a build tree it is importable from python/ there; a wheel carries the libraries beside it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)  # for nanobind's own library
nanobind_add_module(krylite_python NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(krylite_python PRIVATE krylite)
target_compile_options(krylite_python PRIVATE -Wall -Wextra)
set(package ${PROJECT_BINARY_DIR}/python/krylite)
set_target_properties(krylite_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                                                INSTALL_RPATH $ORIGIN COMPILE_WARNING_AS_ERROR ${KRYLITE_WERROR})

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/krylite krylite/*.py)
file(MAKE_DIRECTORY ${package})
foreach(source ${sources})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/krylite/${source} ${package}/${source} SYMBOLIC)
endforeach()

if(SKBUILD)
    # A wheel cannot hold the links that lead to a versioned library.
    set_property(TARGET krylite PROPERTY VERSION)
    set_property(TARGET krylite PROPERTY SOVERSION)
    install(TARGETS krylite_python krylite LIBRARY DESTINATION krylite COMPONENT python)
    foreach(module krylite_archive krylite_formula krylite_cuda krylite_mpi)
        if(TARGET ${module})
            set_property(TARGET ${module} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
            install(TARGETS ${module} LIBRARY DESTINATION krylite COMPONENT python)
        endif()
    endforeach()
endif()

if(KRYLITE_TESTS)
    add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m unittest discover -s ${PROJECT_SOURCE_DIR}/tests/python)
    add_test(NAME python_example COMMAND ${Python_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/examples/python/heat.py)
    set_tests_properties(python python_example PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
