// The ways to store a matrix that `inspect` and `bench` compare.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "krylite/matrix.hpp"
#include "sparse/formats/plan.hpp"

namespace krylite::app {

struct Layout {
    StorageReport storage{};  ///< if skipped: the keys that were asked for, and bytes only where a formula gives them
    std::string skipped{};    ///< why it was not built; empty if it was
    bool chosen = false;      ///< whether `auto` takes it
    double setup_seconds = 0;

    /// `storage.choices`, for the options of `storage_option` to read.
    [[nodiscard]] Options options() const;
    /// The other keys, as "lanes=4".
    [[nodiscard]] std::string variant() const;
};

enum class Compare { formats, formats_and_kernels };

/// `product` is null for a skipped layout, and lasts only for the call.
template <class T>
using LayoutVisitor = std::function<void(const Layout& layout, Product<T>* product)>;

/// Builds each layout in turn, so that memory holds one at a time. `storage` keys that are named narrow the list, but
/// the choice of `auto` is always among them, and so is cuSPARSE when kernels are compared on a GPU.
template <class T>
void for_each_layout(const Matrix<T>& a, Index longest_row, const Options& options, Compare compare,
                     const LayoutVisitor<T>& visit);

}  // namespace krylite::app
