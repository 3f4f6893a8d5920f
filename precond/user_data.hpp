// What the caller knows about a system beyond its entries.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/device.hpp"
#include "core/option.hpp"

namespace krylite::KRYLITE_DEVICE {

/// A function of the caller's that applies a linear map.
template <class T>
struct Callback {
    std::function<void(const T*, T*)> apply{};
    bool on_host = false;
    bool is_definite = false;
    bool varies = false;
};

template <class T>
struct UserData {
    Block<T> null_space{};       ///< A sends these to zero
    Block<T> near_null_space{};  ///< and these nearly so
    Callback<T> preconditioner{};
    /// A number for each row, under the key that a part declares in `PreconditionerKind::data`.
    std::map<std::string, Block<double>, std::less<>> tables{};

    /// For the system that has these rows, in this order. The callback cannot follow.
    [[nodiscard]] UserData of_rows(const Device& device, const Array<Index>& rows) const;
};

/// The translations and rotations of nodes at `coordinates`, which lie in the order of the unknowns.
template <class T>
Block<T> rigid_body_modes(const Device& device, const Array<double>& coordinates, int dimensions);

}  // namespace krylite::KRYLITE_DEVICE
