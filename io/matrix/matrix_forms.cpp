#include "io/matrix/matrix_forms.hpp"

#include "core/error.hpp"

namespace krylite::io {
namespace {

template <class T>
AnyCsr to_csr(const Dense<T>& dense) {
    const auto nonzeros = dense.value.size() - std::count(dense.value.begin(), dense.value.end(), T(0));
    require_memory(csr_bytes<T>(dense.rows, static_cast<double>(nonzeros)), "the sparse form of the matrix");
    Csr<T> a{dense.rows, dense.columns, {0}, {}, {}};
    a.row_start.reserve(static_cast<std::size_t>(dense.rows) + 1);
    a.column.reserve(nonzeros);
    a.value.reserve(nonzeros);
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
AnyDense to_dense(const Csr<T>& a) {
    const std::size_t size = static_cast<std::size_t>(a.rows) * a.columns;
    require_memory(static_cast<double>(size) * sizeof(T), fmt::format("a dense {} x {} array", a.rows, a.columns));
    Dense<T> dense{a.rows, a.columns, large_array<T>(size)};
    for_each_entry(a, [&](Index row, std::size_t column, T value) { dense.value[column * a.rows + row] = value; });
    return dense;
}

}  // namespace

AnyCsr as_sparse(std::variant<AnyCsr, AnyDense> matrix) {
    if (auto* sparse = std::get_if<AnyCsr>(&matrix)) return std::move(*sparse);
    return std::visit([](const auto& dense) { return to_csr(dense); }, std::get<AnyDense>(matrix));
}

AnyDense as_dense(std::variant<AnyCsr, AnyDense> matrix) {
    if (auto* dense = std::get_if<AnyDense>(&matrix)) return std::move(*dense);
    return std::visit([](const auto& a) { return to_dense(a); }, std::get<AnyCsr>(matrix));
}

AnyDense as_vectors(std::variant<AnyCsr, AnyDense> matrix, std::string_view file) {
    constexpr Index most_vectors = 1024;
    if (const auto* sparse = std::get_if<AnyCsr>(&matrix)) {
        if (const auto [rows, columns] = shape_of(*sparse); std::min(rows, columns) > most_vectors) {
            throw bad_input("{}: expected vectors, but this is a sparse {} x {} matrix", file, rows, columns);
        }
    }
    return as_dense(std::move(matrix));
}

template <class T>
Dense<T> from_rows(Index rows, Index columns, std::vector<T> values) {
    if (rows <= 1 || columns <= 1) return {rows, columns, std::move(values)};
    require_memory(static_cast<double>(values.size()) * sizeof(T), fmt::format("a dense {} x {} array", rows, columns));
    Dense<T> dense{rows, columns, large_array<T>(values.size())};
    for (std::size_t k = 0; k < values.size(); ++k) dense.value[k % columns * rows + k / columns] = values[k];
    return dense;
}

template Dense<double> from_rows(Index, Index, std::vector<double>);
template Dense<ComplexDouble> from_rows(Index, Index, std::vector<ComplexDouble>);

}  // namespace krylite::io
