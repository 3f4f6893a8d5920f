cmake_minimum_required(VERSION 3.25)
project(krylite_fortran_example LANGUAGES Fortran)

find_package(krylite 0.1 REQUIRED)
add_executable(fortran_example main.f90)
target_link_libraries(fortran_example PRIVATE krylite::fortran)

enable_testing()
add_test(NAME fortran_example COMMAND fortran_example)
