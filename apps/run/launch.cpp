#include "apps/run/launch.hpp"

#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/error.hpp"

namespace krylite::app {
namespace {

struct Place {
    std::array<char, 256> machine;
    cpu_set_t cores;
};

/// A launcher may bind a rank to a core, to a socket or to nothing.
void share_cores(Ranks& ranks) {
    Place own{};
    gethostname(own.machine.data(), own.machine.size());
    sched_getaffinity(0, sizeof own.cores, &own.cores);
    const auto sharers = std::ranges::count_if(ranks.gather<Place>({own}), [&](Place other) {
        CPU_AND(&other.cores, &other.cores, &own.cores);
        return other.machine == own.machine && CPU_COUNT(&other.cores) > 0;
    });
    if (std::getenv("OMP_NUM_THREADS") == nullptr)
        omp_set_num_threads(std::max(1, omp_get_num_procs() / std::max(1, int(sharers))));
}

}  // namespace

std::optional<Communicator> launched_ranks() {
    const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
    if (size == nullptr) size = std::getenv("PMI_SIZE");
    if (size != nullptr ? std::string_view(size) == "1" : std::getenv("PMIX_RANK") == nullptr) return std::nullopt;
    Communicator world = Communicator::world();
    if (world.size() > 1) {
        share_cores(*world.ranks());
        return world;
    }
    if (size == nullptr) return std::nullopt;
    throw machine_failure("{} ranks were started, but MPI sees one; use the mpiexec of the MPI that built Krylite",
                          size);
}

void on_first_rank(Ranks* ranks, const std::function<void()>& work) {
    std::exception_ptr failure;
    try {
        if (is_first_rank(ranks)) work();
    } catch (...) {
        failure = std::current_exception();
    }
    if (!on_any(ranks, failure != nullptr)) return;
    // Where all ranks fail, `agree` passes on the first one's message without putting it down to that rank's rows.
    agree(ranks, [&] {
        if (failure) std::rethrow_exception(failure);
        throw machine_failure("rank 0 failed");
    });
}

}  // namespace krylite::app
