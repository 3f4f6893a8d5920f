// What the portable primitives stand on, on the CPU.
#pragma once

#include <atomic>

#include "core/floating_point.hpp"
#include "core/views.hpp"

// Hot loops are built for several instruction sets, and the loader takes the best that the processor has.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define KRYLITE_HOT __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define KRYLITE_HOT
#endif

#ifdef __clang__
#define KRYLITE_INDEPENDENT
#else
#define KRYLITE_INDEPENDENT KRYLITE_PRAGMA(GCC ivdep)
#endif

namespace krylite::on_cpu {

constexpr bool is_gpu = false;
constexpr int rounds_in_flight = 1;

inline int gpu_count() { return 0; }

struct Native {
    static void* stream() { return nullptr; }
    static const char* no_state() { return "        "; }
};

struct Recording {
    int queued = 0, collected = 0;
};

/// Makes a device the calling thread's current one for a while. Every call into the library has one.
class Selection {
public:
    explicit Selection(const Native& /*native*/) {}

private:
    DefaultFloatingPoint environment_;
};

/// The threads that share one row.
struct Team {
    static constexpr int lane = 0;
    static constexpr int size = 1;
    static void sync() {}
    static bool all(bool vote) { return vote; }
};

template <class T>
KRYLITE_INLINE T load(const T* address) {
    return *address;
}
/// A read of data that this pass will not need again.
template <class T>
KRYLITE_INLINE T load_once(const T* address) {
    return *address;
}

KRYLITE_INLINE void prefetch(const void* address) { __builtin_prefetch(address); }

template <class T, int Count>
KRYLITE_INLINE int zero_after(const T (& /*loaded*/)[Count]) {
    return 0;
}

// Between threads. The rows of `in_order` here run one after another, so only flags are shared.
inline Index peek(const Index* flag) { return __atomic_load_n(flag, __ATOMIC_RELAXED); }
inline void post(Index* flag, Index value) { __atomic_store_n(flag, value, __ATOMIC_RELAXED); }

inline void atomic_min(Index* target, Index value) {
    const std::atomic_ref<Index> shared(*target);
    for (Index seen = shared.load(std::memory_order_relaxed); value < seen;) {
        if (shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) return;
    }
}

/// Puts `value` in a slot that holds `vacant`. Returns what the slot then holds.
inline Index claim(Index* slot, Index vacant, Index value) {
    const std::atomic_ref<Index> shared(*slot);
    Index held = shared.load(std::memory_order_relaxed);
    return held == vacant && shared.compare_exchange_strong(held, value, std::memory_order_relaxed) ? value : held;
}

}  // namespace krylite::on_cpu
