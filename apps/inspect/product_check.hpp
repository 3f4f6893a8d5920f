// A product worked out on the host by a plain loop, to judge the formats' own.
#pragma once

#include <span>
#include <vector>

#include "krylite/csr.hpp"

namespace krylite::app {

template <class T>
class ProductCheck {
public:
    /// `a` lies in host memory, and is not kept.
    explicit ProductCheck(const CsrView<T>& a);

    /// Seeded, with no zeros.
    [[nodiscard]] const std::vector<T>& x() const { return x_; }
    /// Whether every row of `y` is A x, to within what rounding in any order of summation explains.
    [[nodiscard]] bool accepts(std::span<const T> y) const;

private:
    std::vector<T> x_;
    std::vector<T> y_;
    std::vector<double> slack_;
};

}  // namespace krylite::app
