// The Galerkin product R A P for stored transfers. Its patterns are found once, and serve all later values.
#pragma once

#include "sparse/algebra/multiply.hpp"

namespace krylite::KRYLITE_DEVICE {

struct TripleProduct {
    bool is_thin = false;  ///< rows are so short that the product is best summed term by term, with no A P between
    Pattern a_p{}, coarse{};

    template <class T>
    DeviceCsr<T> operator()(const Device& device, const DeviceCsr<T>& r, const DeviceCsr<T>& a, const DeviceCsr<T>& p) {
        if (coarse.row_start.empty()) {
            if (!is_thin) a_p = multiply_patterns(device, a, p);
            coarse = is_thin ? multiply_patterns(device, r, p, &a) : multiply_patterns(device, r, a_p);
        }
        if (is_thin) return multiply_values(device, r, p, coarse, &a);
        return multiply_values(device, r, multiply_values(device, a, p, a_p), coarse);
    }
};

}  // namespace krylite::KRYLITE_DEVICE
