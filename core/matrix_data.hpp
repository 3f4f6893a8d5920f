// What a file can hold, in host memory.
#pragma once

#include <cmath>
#include <complex>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "krylite/csr.hpp"

namespace krylite {

using ComplexDouble = std::complex<double>;

template <class T>
constexpr bool is_std_complex = std::is_same_v<T, ComplexDouble>;

inline bool is_finite(ComplexDouble value) { return std::isfinite(value.real()) && std::isfinite(value.imag()); }

/// One or more vectors, one after another.
template <class T>
struct Dense {
    Index rows = 0;
    Index columns = 0;
    std::vector<T> value;
};

using AnyCsr = std::variant<Csr<double>, Csr<ComplexDouble>>;
using AnyDense = std::variant<Dense<double>, Dense<ComplexDouble>>;

template <class Any>
std::pair<Index, Index> shape_of(const Any& any) {
    return std::visit([](const auto& array) { return std::pair(array.rows, array.columns); }, any);
}

/// Real or complex, from the numbers that next() gives.
template <class T, class Next>
T value_from(Next next) {
    if constexpr (is_std_complex<T>) {
        return {next(), next()};
    } else {
        return next();
    }
}

/// What an archive tells of its right-hand side. It matters only if the user names no other.
struct RhsRemarks {
    std::string origin{};  ///< the member that it came from
    std::string fault{};   ///< why there is none, though a member is named like one
};

/// A file's first object in the form that it has there, and what comes with it.
struct FileContents {
    std::variant<AnyCsr, AnyDense> first;
    std::optional<AnyDense> rhs{};
    std::vector<std::string> notes{};  ///< what the reader had to assume
    std::optional<AnyDense> guess{};
    RhsRemarks rhs_remarks{};
};

}  // namespace krylite
