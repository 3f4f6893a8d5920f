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

void on_each_rank(Ranks* ranks, const std::function<void()>& work) {
    if (ranks == nullptr) {
        work();
        return;
    }
    std::optional<Error> failure;
    try {
        work();
    } catch (const Error& error) {
        failure = error;
    } catch (const std::bad_alloc&) {
        failure = machine_failure("out of memory");
    } catch (const std::exception& error) {
        failure = Error(Fault::machine, error.what());
    }
    const int seniority = ranks->size - ranks->rank;
    const auto speaker = int(allreduce(ranks, failure ? seniority : 0, Ranks::Merge::largest));
    if (speaker == 0) return;
    const std::string own =
        failure && speaker == seniority ? char(failure->fault()) + std::string(failure->what()) : "";
    const std::vector<char> text = ranks->gather(std::vector<char>(own.begin(), own.end()));
    throw Error(Fault(text.front()), std::string(text.begin() + 1, text.end()));
}

void on_first_rank(Ranks* ranks, const std::function<void()>& work) {
    on_each_rank(ranks, [&] {
        if (is_first_rank(ranks)) work();
    });
}

}  // namespace krylite::app
