// From the structures of krylite.h to those of the C++ interface.
#pragma once

#include <complex>

#include "core/error.hpp"
#include "core/ranks.hpp"
#include "krylite/krylite.h"
#include "krylite/solver.hpp"

namespace krylite::c {

using ComplexDouble = std::complex<double>;

template <class T>
constexpr int type_of = std::is_same_v<T, double> ? KRYLITE_REAL : KRYLITE_COMPLEX;
template <class T>
constexpr std::string_view type_name = std::is_same_v<T, double> ? "real" : "complex";

struct CallbackFailure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

inline void check_callback(int code, std::string_view name) {
    if (code != 0) throw CallbackFailure(fmt::format("your {} returned {}", name, code));
}

template <class Pointer>
Pointer not_null(Pointer pointer, std::string_view name) {
    if (pointer == nullptr) throw bad_input("{} is null", name);
    return pointer;
}

inline std::size_t size_of(const krylite_array& array, std::string_view name) {
    if (array.size < 0) throw bad_input("{} cannot have {} numbers", name, array.size);
    if (array.size > 0) not_null(array.data, name);
    return std::size_t(array.size);
}

template <class T>
std::span<const T> span_of(const krylite_array& array, std::string_view name) {
    if (array.size != 0 && array.type != type_of<T>) throw bad_input("{} must hold {} numbers", name, type_name<T>);
    return {static_cast<const T*>(array.data), size_of(array, name)};
}

template <class Number>
std::vector<double> copy_as_reals(const Context& context, const krylite_array& array, std::string_view name) {
    std::vector<Number> numbers(size_of(array, name));
    context.copy(numbers.data(), array.data, numbers.size() * sizeof(Number));
    return {numbers.begin(), numbers.end()};
}

/// A copy in host memory.
inline std::vector<double> table_of(const Context& context, const krylite_array& array, std::string_view name) {
    if (array.type == KRYLITE_INT32) return copy_as_reals<std::int32_t>(context, array, name);
    if (array.type == KRYLITE_INT64) return copy_as_reals<std::int64_t>(context, array, name);
    if (array.type == KRYLITE_REAL) return copy_as_reals<double>(context, array, name);
    throw bad_input("{} must hold real or whole numbers", name);
}

inline Indices indices_of(const krylite_array& array, std::string_view name) {
    if (array.size != 0 && array.type != KRYLITE_INT32 && array.type != KRYLITE_INT64)
        throw bad_input("{} must hold whole numbers of 32 or 64 bits", name);
    return {array.data, size_of(array, name), array.type == KRYLITE_INT64 ? 8 : 4};
}

template <class T>
SparseView<T> view_of(const krylite_matrix& a, Ranks* ranks) {
    static_assert(int(Layout::csr) == KRYLITE_CSR && int(Layout::csc) == KRYLITE_CSC &&
                  int(Layout::triplets) == KRYLITE_TRIPLETS);
    if (a.layout < KRYLITE_CSR || a.layout > KRYLITE_TRIPLETS) throw bad_input("there is no layout {}", a.layout);
    return {.layout = Layout(a.layout),
            .rows = a.rows,
            .columns = ranks != nullptr ? Offset(allreduce(ranks, double(a.rows))) : a.rows,
            .row = indices_of(a.row, "row"),
            .column = indices_of(a.column, "column"),
            .value = span_of<T>(a.value, "value"),
            .base = a.base};
}

template <class T>
LinearOperator<T> operator_of(const krylite_operator& a, void* stream, std::string_view name) {
    if (a.apply == nullptr) throw bad_input("the {} has no apply function", name);
    if (a.type != type_of<T>) throw bad_input("the {} must be {}", name, type_name<T>);
    return {.rows = a.rows,
            .apply = [=](const T* x, T* y) { check_callback(a.apply(a.user, x, y, stream), name); },
            .on_host = a.on_host != 0,
            .is_definite = a.is_definite != 0,
            .varies = a.varies != 0};
}

template <class T>
PreconditionerFactory<T> factory_of(krylite_factory factory, void* user) {
    return [=](const Matrix<T>& a) {
        const CsrView<T> view = a.view();
        const krylite_matrix arrays{.layout = KRYLITE_CSR,
                                    .base = 0,
                                    .rows = a.rows(),
                                    .row = krylite_int64s(view.row_start, Offset{a.rows()} + 1),
                                    .column = krylite_int32s(view.column, a.nonzeros()),
                                    .value = {view.value, a.nonzeros(), type_of<T>}};
        krylite_operator made{};
        made.rows = a.rows();
        made.type = type_of<T>;
        a.context().wait();  // the factory is given no stream to queue behind
        check_callback(factory(user, &arrays, &made), "preconditioner's factory");
        return operator_of<T>(made, a.context().stream(), "preconditioner");
    };
}

template <class T>
Hints<T> hints_of(const krylite_hints* given, void* stream) {
    if (given == nullptr) return {};
    Hints<T> hints{.null_space = span_of<T>(given->null_space, "null_space"),
                   .near_null_space = span_of<T>(given->near_null_space, "near_null_space"),
                   .coordinates = span_of<double>(given->coordinates, "coordinates")};
    if (!hints.coordinates.empty()) hints.dimensions = given->dimensions;
    if (given->preconditioner.apply != nullptr)
        hints.preconditioner = operator_of<T>(given->preconditioner, stream, "preconditioner");
    return hints;
}

}  // namespace krylite::c
