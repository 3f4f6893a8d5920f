cmake_minimum_required(VERSION 3.25)
project(krylite_matrix_free_example LANGUAGES CXX)

find_package(krylite 0.1 REQUIRED)
add_executable(matrix_free_example main.cpp)
target_link_libraries(matrix_free_example PRIVATE krylite::krylite)

enable_testing()
add_test(NAME matrix_free_example COMMAND matrix_free_example)
