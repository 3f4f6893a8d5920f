// The numbers by which PETSc binary files name their objects.
#pragma once

#include <cstdint>

namespace krylite::io::petsc {

constexpr std::int64_t vector_class = 1211214;
constexpr std::int64_t matrix_class = 1211216;
constexpr std::int64_t index_set_class = 1211218;
constexpr std::int64_t least_class = 1211211;
constexpr std::int64_t greatest_class = 1211230;
constexpr std::int64_t dense_marker = -1;  ///< stands for a matrix's number of non-zeros

}  // namespace krylite::io::petsc
