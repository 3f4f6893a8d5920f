// The only code that calls MPI. It is a module of its own, so that a run without MPI never loads that library.
#include <mpi.h>

#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <thread>

#include "core/error.hpp"
#include "core/ranks.hpp"

namespace krylite {

namespace {

bool is_finalised() {
    int is_over = 0;
    MPI_Finalized(&is_over);
    return is_over != 0;
}

/// MPI as Krylite started it. It cannot be started twice, so it lasts as long as the process.
struct Session {
    pid_t process = getpid();  ///< a forked child inherits the exit handlers, but is no rank
    MPI_Comm leaving = MPI_COMM_NULL;
};

/// Whether all ranks reach their exit. One that has failed gives up soon, since the others may be waiting for it.
bool all_leave(MPI_Comm leaving, bool has_failed) {
    using namespace std::chrono_literals;
    const auto deadline = std::chrono::steady_clock::now() + 3s;
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(leaving, &barrier);
    while (!has_failed || std::chrono::steady_clock::now() < deadline) {
        int is_done = 0;
        MPI_Test(&barrier, &is_done, MPI_STATUS_IGNORE);
        if (is_done != 0) return true;
        std::this_thread::sleep_for(1ms);
    }
    return false;
}

/// MPI_Finalize waits for all ranks. If a rank exits without it, the launcher ends the others.
void end_session(int exit_status, void* started) {
    const std::unique_ptr<Session> session(static_cast<Session*>(started));
    if (session->process != getpid() || is_finalised()) return;
    if (!all_leave(session->leaving, exit_status != 0)) return;
    MPI_Comm_free(&session->leaving);
    MPI_Finalize();
}

void start_session() {
    auto session = std::make_unique<Session>();
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &session->leaving);
    on_exit(end_session, session.release());  // unlike atexit, it tells the status
}

class MpiRanks final : public Ranks {
public:
    explicit MpiRanks(MPI_Comm given) {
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
        if (!is_finalised()) MPI_Comm_free(&comm_);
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
    std::vector<MPI_Request> requests_;
};

}  // namespace

}  // namespace krylite

/// With no handle, it takes all processes, and starts MPI if nobody has. Null if MPI should be running and is not.
extern "C" KRYLITE_API krylite::Ranks* krylite_mpi_ranks(const int* fortran_handle) {
    int is_running = 0;
    MPI_Initialized(&is_running);
    if (krylite::is_finalised() || (is_running == 0 && fortran_handle != nullptr)) return nullptr;
    if (is_running == 0) krylite::start_session();
    MPI_Comm comm = fortran_handle != nullptr ? MPI_Comm_f2c(*fortran_handle) : MPI_COMM_WORLD;
    return comm == MPI_COMM_NULL || comm == MPI_Comm{} ? nullptr : new krylite::MpiRanks(comm);
}
