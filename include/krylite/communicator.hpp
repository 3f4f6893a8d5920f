#pragma once

#include <memory>

#include "krylite/error.hpp"

namespace krylite {

class Ranks;

/// The MPI processes that share a system. All of them must make it, and make the same calls on all that is made from
/// it.
class KRYLITE_API Communicator {
public:
    /// From `MPI_Comm_c2f(comm)`, which it duplicates. Throws `Error` if MPI is not running, or not in this build.
    explicit Communicator(int fortran_handle);
    /// All processes. It starts MPI if nobody has, and then ends it when the process exits.
    static Communicator world();

    [[nodiscard]] int rank() const;
    [[nodiscard]] int size() const;

    [[nodiscard]] const std::shared_ptr<Ranks>& ranks() const { return ranks_; }

private:
    explicit Communicator(const int* fortran_handle);

    std::shared_ptr<Ranks> ranks_;
};

}  // namespace krylite
