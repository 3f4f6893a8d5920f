cmake_minimum_required(VERSION 3.25)
project(krylite_c_example LANGUAGES C)

find_package(krylite 0.1 REQUIRED)
add_executable(c_example main.c)
target_link_libraries(c_example PRIVATE krylite::krylite m)

enable_testing()
add_test(NAME c_example COMMAND c_example)
