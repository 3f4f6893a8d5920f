cmake_minimum_required(VERSION 3.25)
project(krylite_time_stepping_example LANGUAGES CXX)

find_package(krylite 0.1 REQUIRED)
add_executable(time_stepping_example main.cpp)
target_link_libraries(time_stepping_example PRIVATE krylite::krylite)

enable_testing()
add_test(NAME time_stepping_example COMMAND time_stepping_example)
