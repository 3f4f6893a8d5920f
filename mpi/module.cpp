// The only code that calls MPI. It is a module of its own, so that a run without MPI never loads that library.
#include <mpi.h>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>

#include "core/error.hpp"
#include "core/ranks.hpp"

namespace krylite {

namespace {

class MpiRanks final : public Ranks {
public:
    MpiRanks(MPI_Comm given, bool owns_mpi) : owns_mpi_(owns_mpi) {
        MPI_Comm_dup(given, &comm_);
        MPI_Comm_rank(comm_, &rank);
        MPI_Comm_size(comm_, &size);
        MPI_Comm machine = MPI_COMM_NULL;
        MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
        MPI_Comm_rank(machine, &local_rank);
        MPI_Comm_size(machine, &local_size);
        MPI_Comm_free(&machine);
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
        reads_device_memory = MPIX_Query_cuda_support() == 1;
#endif
    }
    ~MpiRanks() override {
        int is_over = 0;
        MPI_Finalized(&is_over);
        if (is_over != 0) return;
        MPI_Comm_free(&comm_);
        if (owns_mpi_) MPI_Finalize();
    }

    void finish() override {
        MPI_Waitall(int(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
        requests_.clear();
    }

private:
    void all_reduce(std::span<double> values, Merge how) override {
        MPI_Allreduce(MPI_IN_PLACE, values.data(), int(values.size()), MPI_DOUBLE,
                      how == Merge::sum ? MPI_SUM : MPI_MAX, comm_);
    }
    void all_to_all(const std::size_t* to, std::size_t* from) override {
        MPI_Alltoall(to, sizeof *to, MPI_BYTE, from, sizeof *from, MPI_BYTE, comm_);
    }
    void post(std::span<const Message> in, std::span<const Message> out) override {
        post_pieces(in, MPI_Irecv);
        post_pieces(out, MPI_Isend);
    }
    /// MPI counts in an int. Messages between two ranks keep their order.
    template <class Call>
    void post_pieces(std::span<const Message> messages, Call call) {
        constexpr std::size_t piece = std::size_t{1} << 30;
        for (const Message& message : messages) {
            for (std::size_t done = 0; done < message.bytes; done += piece) {
                call(static_cast<char*>(message.data) + done, int(std::min(piece, message.bytes - done)), MPI_BYTE,
                     message.rank, 0, comm_, &requests_.emplace_back());
            }
        }
    }

    MPI_Comm comm_ = MPI_COMM_NULL;
    bool owns_mpi_;
    std::vector<MPI_Request> requests_;
};

}  // namespace

}  // namespace krylite

/// With no handle, it takes all processes, and starts MPI if nobody has. Null if MPI should be running and is not.
extern "C" KRYLITE_API krylite::Ranks* krylite_mpi_ranks(const int* fortran_handle) {
    int is_running = 0, is_over = 0, provided = 0;
    MPI_Initialized(&is_running);
    MPI_Finalized(&is_over);
    if (is_over != 0 || (is_running == 0 && fortran_handle != nullptr)) return nullptr;
    if (is_running == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm comm = fortran_handle != nullptr ? MPI_Comm_f2c(*fortran_handle) : MPI_COMM_WORLD;
    return comm == MPI_COMM_NULL || comm == MPI_Comm{} ? nullptr : new krylite::MpiRanks(comm, is_running == 0);
}
