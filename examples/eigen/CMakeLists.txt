cmake_minimum_required(VERSION 3.25)
project(krylite_eigen_example LANGUAGES CXX)

find_package(krylite 0.1 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
add_executable(eigen_example main.cpp)
target_link_libraries(eigen_example PRIVATE krylite::krylite Eigen3::Eigen)

enable_testing()
add_test(NAME eigen_example COMMAND eigen_example)
