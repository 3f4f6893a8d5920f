// Lets a forked child use OpenMP. The child has only the thread that called fork, but GCC's runtime still counts on
// that thread's pool of workers, and would wait for them for ever.
#include <omp.h>
#include <pthread.h>

namespace {

/// Parent and child each start a new pool when they next need one. A soft pause keeps the number of threads.
void release_workers() { omp_pause_resource_all(omp_pause_soft); }

}  // namespace

/// Set when the library is loaded. No code refers to it, so CMakeLists.txt names it to keep it in a static link.
extern "C" const int krylite_fork_handler = pthread_atfork(release_workers, nullptr, nullptr);
