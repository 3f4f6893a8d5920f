// Turns the way in which a solve failed into its cause and what to try.
#pragma once

#include "core/failure.hpp"
#include "solvers/corrector.hpp"
#include "solvers/referee.hpp"

namespace krylite::KRYLITE_DEVICE {

/// A load on a row that has no entries, for which there is no solution.
template <class T>
std::optional<Failure> find_loaded_empty_row(Device& device, const RowSizes& sizes, const T* b);

template <class T>
Failure diagnose(Subject<T>& subject, const Recipe& recipe, const Referee& referee, Status status);

}  // namespace krylite::KRYLITE_DEVICE
