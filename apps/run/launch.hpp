// The processes that mpiexec started.
#pragma once

#include <functional>
#include <optional>

#include "core/ranks.hpp"
#include "krylite/communicator.hpp"

namespace krylite::app {

/// Nothing, with MPI left unloaded, unless a launcher started several ranks. Those then share out their cores.
std::optional<Communicator> launched_ranks();

/// Only rank 0 works, and must not talk to the others. What it throws is thrown on all, word for word.
void on_first_rank(Ranks* ranks, const std::function<void()>& work);

inline bool is_first_rank(const Ranks* ranks) { return ranks == nullptr || ranks->rank == 0; }

}  // namespace krylite::app
