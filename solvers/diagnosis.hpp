// Turns the way in which a solve failed into its cause and what to try.
#pragma once

#include "core/failure.hpp"
#include "solvers/corrector.hpp"
#include "solvers/referee.hpp"

namespace krylite::KRYLITE_DEVICE {

/// A load on a row that has no entries, for which there is no solution.
template <class T>
std::optional<Failure> find_loaded_empty_row(Device& device, const RowSizes& sizes, const T* b, Offset first_row);

/// Such as "broke down".
std::string_view setback_text(Status status);

/// `share` is the part of b that lies outside the range of A.
Failure inconsistency_failure(double share, Index null_vectors, bool are_given);

template <class T>
Failure diagnose(Subject<T>& subject, const Recipe& recipe, const Referee& referee, Status status, bool is_singular);

}  // namespace krylite::KRYLITE_DEVICE
