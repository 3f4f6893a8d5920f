#include "apps/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>
#include <string_view>

#include "apps/commands.hpp"

namespace krylite::app {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> deferred = false;
std::atomic<Clock::rep> first_signal_time = 0;

[[noreturn]] void leave(std::string_view message) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    _exit(static_cast<int>(Exit::not_solved));
}

void on_signal(int) {
    if (!deferred) leave("not solved: interrupted before the iterations began; nothing was written.\n");
    const Clock::rep now = Clock::now().time_since_epoch().count();
    Clock::rep first = 0;
    if (first_signal_time.compare_exchange_strong(first, now)) return;
    // `timeout` and job schedulers signal both the process and its group, which is one request.
    if (Clock::duration(now - first) > std::chrono::milliseconds(100)) leave("not solved: interrupted twice.\n");
}

}  // namespace

void catch_interrupts() {
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

void defer_interrupts(bool defer) { deferred = defer; }

bool was_interrupted() { return first_signal_time != 0; }

}  // namespace krylite::app
