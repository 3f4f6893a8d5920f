// Python's operators and preconditioners, in the form that the library calls.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <chrono>

#include "krylite/operator.hpp"

namespace nb = nanobind;

namespace krylite::python {

using Memory = std::tuple<std::uintptr_t, std::size_t, int>;  ///< address, number of items, bytes of each
using Settings = std::map<std::string, std::string>;
using Clock = std::chrono::steady_clock;

constexpr auto between_signal_checks = std::chrono::milliseconds(50);

template <class T>
T* address_of(const Memory& memory) {
    return reinterpret_cast<T*>(std::get<0>(memory));  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
std::span<T> span_of(const Memory& memory) {
    return {address_of<T>(memory), std::get<1>(memory)};
}

/// From a `Callback`. Its vectors are copies, so none that Python holds on to can outlive its memory.
template <class T>
LinearOperator<T> operator_of(const Context& context, nb::handle callback) {
    if (callback.is_none()) return {};
    const auto argument = span_of<T>(nb::cast<Memory>(callback.attr("argument_memory")));
    const auto apply = [context, callback, argument](const T* x, T* y) {
        context.copy(argument.data(), x, argument.size_bytes());
        const nb::gil_scoped_acquire gil;
        context.copy(y, address_of<T>(nb::cast<Memory>(callback())), argument.size_bytes());
    };
    return {.rows = Index(argument.size()),
            .apply = apply,
            .is_definite = nb::cast<bool>(callback.attr("is_definite")),
            .varies = nb::cast<bool>(callback.attr("varies"))};
}

/// From a `Factory`, which gets a copy of the matrix.
template <class T>
PreconditionerFactory<T> factory_of(nb::handle factory) {
    return [factory](const Matrix<T>& a) {
        const nb::gil_scoped_acquire gil;
        const auto fill = [&]<class Item>(const Memory& to, const Item* from) {
            a.context().copy(address_of<Item>(to), from, span_of<Item>(to).size_bytes());
        };
        const auto room = nb::cast<std::vector<Memory>>(factory.attr("make_room")(a.nonzeros()));
        fill(room[0], a.view().row_start);
        fill(room[1], a.view().column);
        fill(room[2], a.view().value);
        return operator_of<T>(a.context(), factory());
    };
}

}  // namespace krylite::python
