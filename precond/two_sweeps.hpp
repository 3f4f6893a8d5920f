// Preconditioners of the form (I + L)(D + U), with L and U on the pattern of A: ILU(0), IC(0) and SSOR.
#pragma once

#include "precond/preconditioner.hpp"
#include "sparse/sweep.hpp"

namespace krylite::KRYLITE_DEVICE {

constexpr Option ordering_option{
    .key = "preconditioner.ordering",
    .fallback = "natural",
    .words = "natural|multicolor|rcm",
    .help = "The order of the rows in ilu0, ic0 and ssor; multicolor takes more iterations, each far faster on a GPU"};

template <class T>
struct Factors {
    Array<T> off_diagonal;  ///< L and U, in the places of A's values
    Array<T> inverse_pivot;
};

/// A in the chosen order, and an order in which its rows can be worked on.
template <class T>
struct OrderedMatrix {
    DeviceCsr<T> a;
    const Schedule& schedule;
    const Array<Index>& order;  ///< empty for the natural one

    /// The number that the user knows a row by, from 1.
    [[nodiscard]] Index name_of(Device& device, Index row) const {
        return 1 + (order.empty() ? row : device.read(order.data() + row));
    }
};

template <class T>
using Factorize = Factors<T> (*)(const Ingredients<T>&, const OrderedMatrix<T>&);

/// The order and the sweeps' schedules are made once; `factorize` runs again for new values.
template <class T>
std::unique_ptr<Preconditioner<T>> make_two_sweeps(const Ingredients<T>& given, Factorize<T> factorize);

}  // namespace krylite::KRYLITE_DEVICE
