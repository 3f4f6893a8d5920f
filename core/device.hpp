// The portable primitives. Everything but the hottest kernels is written once, as lambdas over these.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/array.hpp"
#include "core/ranks.hpp"

#ifdef __CUDACC__
#include "core/cuda/native.cuh"
#else
#include "core/cpu/native.hpp"
#endif

namespace krylite::KRYLITE_DEVICE {

/// Where a row of `in_order` takes up its work again.
struct Bookmark {
    Offset position = 0;
    std::uint64_t carried = 0;
};

/// A queue of work and the memory that it works on. Calls that return a value to the host wait for the queue.
class Device {
public:
    /// `stream` is the caller's CUDA stream, or null for one of our own.
    Device(int ordinal, void* stream);
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;

    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::string hardware() const;
    void wait();

    // ---- Memory

    std::shared_ptr<void> allocate(std::size_t bytes);
    /// Host memory that a GPU can copy to and from at full speed.
    std::shared_ptr<void> allocate_on_host(std::size_t bytes);
    /// Throws, naming `purpose`, if that much cannot be had.
    void require(double bytes, std::string_view purpose);
    [[nodiscard]] std::size_t available_bytes();
    /// The same, within `budget`.
    [[nodiscard]] std::size_t free_bytes();
    /// Whether loops can read this address.
    [[nodiscard]] bool reaches(const void* address) const;
    void copy_bytes(void* to, const void* from, std::size_t bytes);
    void fill_bytes(void* to, int byte, std::size_t bytes);

    template <class T>
    Array<T> array(Offset size) {
        return {std::static_pointer_cast<T>(allocate(size * sizeof(T))), size};
    }
    template <class T>
    Array<T> zeros(Offset size) {
        Array<T> result = array<T>(size);
        fill_bytes(result.data(), 0, result.bytes());
        return result;
    }
    template <class T>
    Block<T> block(Shape shape) {
        const Array<T> memory = zeros<T>(stride_for(shape.rows) * shape.columns);
        return {memory, {memory.data(), shape, stride_for(shape.rows)}};
    }
    template <class T>
    void copy(T* to, const T* from, Offset size) {
        copy_bytes(to, from, size * sizeof(T));
    }
    template <class T>
    void copy(Vectors<T> to, std::type_identity_t<Input<T>> from) {
        for (int c = 0; c < from.shape.columns; ++c) copy(to.column(c), from.column(c), from.shape.rows);
    }
    /// `from` may lie on the host or the device.
    template <class T>
    Array<T> copy_of(const T* from, Offset size) {
        Array<T> result = array<T>(size);
        copy(result.data(), from, size);
        return result;
    }
    template <class T>
    std::vector<T> download(const T* from, Offset size) {
        std::vector<T> values(size);
        copy(values.data(), from, size);
        wait();
        return values;
    }
    template <class T>
    T read(const T* from) {
        T value;
        copy(&value, from, 1);
        wait();
        return value;
    }

    // ---- Loops over [0, count). `walk` is the number of bytes that each index reads in turn, if that is more than a
    // few: a GPU then runs no more threads at once than its caches can serve.

    template <class I, class Body>
    void for_each(I count, Body body, double walk = 0);
    /// Merges body(i), a double or a struct of them, in an order that is fixed for the device, starting from zero.
    template <class Sums, class I, class Body, class Merge>
    Sums reduce(I count, Body body, Merge merge, double walk);
    template <class Sums = double, class I, class Body>
    Sums sum(I count, Body body, double walk = 0) {
        return reduce<Sums>(count, body, Add{}, walk);
    }
    template <class Sums = double, class I, class Body>
    Sums largest(I count, Body body, double walk = 0) {
        return reduce<Sums>(count, body, KeepLarger{}, walk);
    }
    /// Rows that wait for earlier rows. A team of `lanes` threads calls attempt(i, team, bookmark) until it returns
    /// true. Rows start in order, so the earliest unfinished one can always finish.
    template <class Attempt>
    void in_order(Index count, int lanes, Attempt attempt);

    // ---- Loops over vectors. body(seen_in_loop(state[column]), entry) gets its own copy; nothing waits for the host.

    template <class State, class Body>
    void for_each_entry(Shape shape, const State* state, Body body);
    /// Every sum over a vector passes through here. finish(column, sums) runs once for each column, on the device.
    /// With `ranks` it is the sum over all of them, and waits for the host.
    template <class State, class Body, class Finish>
    void sum_entries(Shape shape, const State* state, Body body, Finish finish);

    // ---- Whole arrays

    /// Replaces the first `count` of count + 1 sizes by their starts, and the last by the total, which it returns.
    Offset scan(Offset* sizes, Offset count);
    /// Stable, by the low `bits` bits of the keys. The arrays may be replaced by new ones.
    template <class Key, class Value>
    void sort_by_key(Array<Key>& keys, Array<Value>& values, int bits);

    struct Usage {
        std::size_t live = 0, peak = 0, allocations = 0;
    };
    Usage usage;
    std::size_t budget = SIZE_MAX;  ///< for `usage.live`
    StopMask stop_mask;
    Ranks* ranks = nullptr;  ///< if the vectors are spread over several processes
    Native native;

private:
    void* take_memory(std::size_t bytes);
    void return_memory(void* memory);
};

/// Numbers in a sum that goes over ranks. It is fixed, since ranks may take paths that form more or fewer of them.
constexpr int shared_terms = 12;

/// Replaces numbers in device memory by their sums over the ranks.
void sum_over_ranks(Device& device, double* values, int count);

/// While this lives, a setting of the device has another value.
template <class Setting>
class Override {
public:
    Override(Setting& setting, Setting value) : setting_(setting), outer_(std::exchange(setting, value)) {}
    Override(const Override&) = delete;
    Override& operator=(const Override&) = delete;
    ~Override() { setting_ = outer_; }

private:
    Setting& setting_;
    Setting outer_;
};

/// While this lives, the device's loops are queued behind a stop mask.
struct Masked : Override<StopMask> {
    Masked(Device& device, StopMask stop_mask) : Override(device.stop_mask, stop_mask) {}
};

/// How the steps of a method reach a GPU.
enum class Pacing {
    in_rounds,   ///< several are recorded together
    one_by_one,  ///< each is so many kernels that recording more would only cost time
    unrecorded,  ///< they call the host
};

/// Work that is queued over and over behind a stop mask, and a state that the host looks at after each round without
/// holding up the device. On a GPU the work is recorded once, as a graph, unless it needs the host or
/// calls a vendor's library.
class Replay {
public:
    Replay(Device& device, StopMask stop_mask, const std::function<void()>& work, const void* state,
           std::size_t state_bytes, bool is_recorded);

    /// At most `rounds_in_flight` rounds may be queued and not yet collected.
    void queue();
    /// Waits for the oldest round, and copies the state as that round left it.
    void collect(void* state);
    /// Forgets the rounds that were not collected.
    void restart() { recording_.collected = recording_.queued; }

private:
    Device& device_;
    StopMask stop_mask_;
    const void* state_;
    std::size_t state_bytes_;
    Recording recording_;
};

}  // namespace krylite::KRYLITE_DEVICE

#ifdef __CUDACC__
#include "core/cuda/loops.cuh"
#else
#include "core/cpu/loops.hpp"
#endif
