// Preconditioners of the form (I + L)(D + U), each applied as one sweep down and one up.
#pragma once

#include "precond/preconditioner.hpp"
#include "sparse/triangular/sweeps.hpp"

namespace krylite::KRYLITE_DEVICE {

enum class Ordering { natural, multicolor, rcm, amd };
constexpr Option ordering_option{
    .key = "ordering",
    .default_value = "auto",
    .words = "auto|natural|multicolor|rcm|amd",
    .help =
        "The order of the rows in ssor and the incomplete factors; auto is amd for ilut and natural for the rest. "
        "multicolor takes more iterations, each far faster on a GPU"};

/// Empty for the natural order.
Array<Index> order_of(const Device& device, const Pattern& a, Ordering ordering);

/// The ordering to use, which is also reported.
Ordering settle_ordering(const Surroundings& around, Ordering if_auto);

template <class T>
struct Factors {
    Array<T> off_diagonal;  ///< L and U, in the places of their pattern
    Array<T> inverse_pivot;
};

/// A in the chosen order, and an order in which its rows can be worked on.
template <class T>
struct OrderedMatrix {
    DeviceCsr<T> a;
    const Schedule& schedule;
    const Array<Index>& order;  ///< empty for the natural one
    const SystemMatrix<T>& original;

    /// The number that the user knows a row by, from 1.
    [[nodiscard]] Index name_of(const Device& device, Index row) const {
        return original.name_of(device, order.empty() ? row : device.read(order.data() + row));
    }
};

template <class T>
using Factorize = Factors<T> (*)(const SetupContext<T>&, const OrderedMatrix<T>&);

/// For factors on the pattern of A. The order and the sweeps' schedules are made once; `factorize` runs again for new
/// values.
template <class T>
std::unique_ptr<Preconditioner<T>> make_two_sweeps(const SetupContext<T>& given, Factorize<T> factorize);

/// For finished factors of A(rows, columns).
template <class T>
std::unique_ptr<Preconditioner<T>> sweeps_with(const Device& device, const Pattern& pattern, const Factors<T>& factors,
                                               const Array<Index>& rows, const Array<Index>& columns);

}  // namespace krylite::KRYLITE_DEVICE
