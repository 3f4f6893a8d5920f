// The processes that mpiexec started.
#pragma once

#include <functional>
#include <optional>

#include "core/ranks.hpp"
#include "krylite/communicator.hpp"

namespace krylite::app {

/// Nothing, with MPI left unloaded, unless a launcher started several ranks. Those then share out their cores.
std::optional<Communicator> launched_ranks();

/// `work` must not talk to other ranks. What it throws on the lowest rank is thrown on all, word for word.
void on_each_rank(Ranks* ranks, const std::function<void()>& work);
/// The same, but only rank 0 works.
void on_first_rank(Ranks* ranks, const std::function<void()>& work);

inline bool is_first_rank(const Ranks* ranks) { return ranks == nullptr || ranks->rank == 0; }

}  // namespace krylite::app
