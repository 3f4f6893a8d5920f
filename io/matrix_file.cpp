#include "io/matrix_file.hpp"

#include "core/error.hpp"
#include "io/host_memory.hpp"
#include "io/matrix_market.hpp"
#include "io/petsc_binary.hpp"

namespace krylite::io {
namespace {

FileContents read_contents(const std::filesystem::path& path) {
    InputFile file(path);
    const std::string_view start = file.peek(1024);
    if (is_matrix_market(start)) return read_matrix_market(file);
    if (is_petsc_binary(start)) return read_petsc_binary(file);
    if (start.empty()) throw bad_input("{}: the file is empty", file.name());
    throw bad_input(
        "{}:1: unknown format: expected PETSc binary, or Matrix Market in ASCII or UTF-8 with a first line like "
        "\"%%MatrixMarket matrix coordinate real general\"",
        file.name());
}

template <class T>
AnyCsr to_csr(const Dense<T>& dense) {
    Csr<T> a{dense.rows, dense.columns, {0}, {}, {}};
    for (Index row = 0; row < dense.rows; ++row) {
        for (Index column = 0; column < dense.columns; ++column) {
            const T value = dense.value[static_cast<std::size_t>(column) * dense.rows + row];
            if (value == T(0)) continue;
            a.column.push_back(column);
            a.value.push_back(value);
        }
        a.row_start.push_back(std::ssize(a.value));
    }
    return a;
}

template <class T>
AnyDense to_dense(const Csr<T>& a, const std::filesystem::path& path) {
    const std::size_t size = static_cast<std::size_t>(a.rows) * a.columns;
    constexpr std::size_t most_vectors = 1024;
    if (static_cast<std::size_t>(std::min(a.rows, a.columns)) > most_vectors) {
        throw bad_input("{}: expected vectors, but this is a sparse {} x {} matrix", path.string(), a.rows, a.columns);
    }
    require_memory(static_cast<double>(size) * sizeof(T), "reading " + path.string());
    Dense<T> dense{a.rows, a.columns, large_array<T>(size)};
    for (Index row = 0; row < a.rows; ++row) {
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) {
            dense.value[static_cast<std::size_t>(a.column[k]) * a.rows + row] = a.value[k];
        }
    }
    return dense;
}

}  // namespace

MatrixFile read_matrix(const std::filesystem::path& path) {
    FileContents contents = read_contents(path);
    if (const auto* dense = std::get_if<AnyDense>(&contents.first)) {
        contents.first = std::visit([](const auto& array) { return to_csr(array); }, *dense);
    }
    return {std::get<AnyCsr>(std::move(contents.first)), std::move(contents.rhs), std::move(contents.notes)};
}

VectorFile read_vectors(const std::filesystem::path& path) {
    FileContents contents = read_contents(path);
    if (contents.rhs) return {std::move(*contents.rhs), std::move(contents.notes)};
    if (const auto* sparse = std::get_if<AnyCsr>(&contents.first)) {
        contents.first = std::visit([&](const auto& a) { return to_dense(a, path); }, *sparse);
    }
    return {std::get<AnyDense>(std::move(contents.first)), std::move(contents.notes)};
}

}  // namespace krylite::io
