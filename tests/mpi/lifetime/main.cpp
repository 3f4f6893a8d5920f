// Who ends MPI, and when. The argument names a scenario, each of which needs processes of its own.
#include <mpi.h>

#include <cstdlib>
#include <string_view>

#include "krylite/communicator.hpp"

namespace {

using krylite::Communicator;

bool is_finalised() {
    int is_over = 0;
    MPI_Finalized(&is_over);
    return is_over != 0;
}

/// It is registered first, so it runs after any exit handler of Krylite's.
void expect_finalised() {
    if (!is_finalised()) std::_Exit(1);
}

int started_by_krylite() {
    if (std::atexit(expect_finalised) != 0) return 1;
    const int size = Communicator::world().size();
    if (is_finalised()) return 1;
    const Communicator other(MPI_Comm_c2f(MPI_COMM_WORLD));
    return Communicator::world().size() == size && other.size() == size ? 0 : 1;
}

void finalise_last() {
    if (is_finalised()) std::_Exit(1);
    MPI_Finalize();
}

int started_by_user() {
    MPI_Init(nullptr, nullptr);
    if (std::atexit(finalise_last) != 0) return 1;
    return Communicator::world().size() > 1 ? 0 : 1;
}

int one_rank_fails() {
    const Communicator world = Communicator::world();
    if (world.rank() == 1) return 1;
    MPI_Barrier(MPI_COMM_WORLD);
    return 0;
}

}  // namespace

int main(int argc, char** argv) {
    const std::string_view scenario = argc > 1 ? argv[1] : "";
    if (scenario == "started_by_krylite") return started_by_krylite();
    if (scenario == "started_by_user") return started_by_user();
    return one_rank_fails();
}
