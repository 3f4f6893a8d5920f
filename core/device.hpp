// The portable primitives. Everything but the hottest kernels is written once, as lambdas over these.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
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

class GraphBuilder;

/// A view of a queue of work and the memory that it works on. Copies share those, and cost no allocation; what differs
/// from call to call is fixed in each view. Calls that return a value to the host wait for the queue.
class Device {
public:
    /// A new queue. `stream` is the caller's CUDA stream, or null for one of our own.
    Device(int ordinal, void* stream);

    /// Its loops are queued behind `mask`, in place of this view's.
    [[nodiscard]] Device with_stop_mask(StopMask mask) const { return {shared_, mask, ranks, budget, graph}; }
    /// Its sums go over `group`, which must outlive it.
    [[nodiscard]] Device with_ranks(Ranks* group) const { return {shared_, stop_mask, group, budget, graph}; }
    /// Its sums stay on this process.
    [[nodiscard]] Device alone() const { return with_ranks(nullptr); }
    /// Its allocations fail where they would take `usage.live` beyond `bytes`.
    [[nodiscard]] Device with_budget(std::size_t bytes) const { return {shared_, stop_mask, ranks, bytes, graph}; }
    /// Its work goes into a GPU's graph, in place of the queue.
    [[nodiscard]] Device with_graph(GraphBuilder* builder) const {
        return {shared_, stop_mask, ranks, budget, builder};
    }

    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::string hardware() const;
    void wait() const;

    // ---- Memory

    /// The memory keeps the queue alive, so it may outlast every view.
    std::shared_ptr<void> allocate(std::size_t bytes) const;
    /// Host memory that a GPU can copy to and from at full speed.
    std::shared_ptr<void> allocate_on_host(std::size_t bytes) const;
    /// Throws, naming `purpose`, if that much cannot be had.
    void require(double bytes, std::string_view purpose) const;
    [[nodiscard]] std::size_t available_bytes() const;
    /// The same, within `budget`.
    [[nodiscard]] std::size_t free_bytes() const;
    /// Whether loops can read this address.
    [[nodiscard]] bool reaches(const void* address) const;
    void copy_bytes(void* to, const void* from, std::size_t bytes) const;
    void fill_bytes(void* to, int byte, std::size_t bytes) const;

    template <class T>
    Array<T> array(Offset size) const {
        return {std::static_pointer_cast<T>(allocate(size * sizeof(T))), size};
    }
    template <class T>
    Array<T> zeros(Offset size) const {
        Array<T> result = array<T>(size);
        fill_bytes(result.data(), 0, result.bytes());
        return result;
    }
    template <class T>
    Block<T> block(Shape shape) const {
        const Array<T> memory = zeros<T>(stride_for(shape.rows) * shape.columns);
        return {memory, {memory.data(), shape, stride_for(shape.rows)}};
    }
    template <class T>
    void copy(T* to, const T* from, Offset size) const {
        copy_bytes(to, from, size * sizeof(T));
    }
    template <class T>
    void copy(Vectors<T> to, std::type_identity_t<Input<T>> from) const {
        for (int c = 0; c < from.shape.columns; ++c) copy(to.column(c), from.column(c), from.shape.rows);
    }
    /// `from` may lie on the host or the device.
    template <class T>
    Array<T> copy_of(const T* from, Offset size) const {
        Array<T> result = array<T>(size);
        copy(result.data(), from, size);
        return result;
    }
    template <class T>
    std::vector<T> download(const T* from, Offset size) const {
        std::vector<T> values(size);
        copy(values.data(), from, size);
        wait();
        return values;
    }
    template <class T>
    T read(const T* from) const {
        T value;
        copy(&value, from, 1);
        wait();
        return value;
    }

    // ---- Loops over [0, count). `walk` is the number of bytes that each index reads in turn, if that is more than a
    // few: a GPU then runs no more threads at once than its caches can serve.

    template <class I, class Body>
    void for_each(I count, Body body, double walk = 0) const;
    /// Merges body(i), a double or a struct of them, in an order that is fixed for the device, starting from zero.
    template <class Sums, class I, class Body, class Merge>
    Sums reduce(I count, Body body, Merge merge, double walk) const;
    template <class Sums = double, class I, class Body>
    Sums sum(I count, Body body, double walk = 0) const {
        return reduce<Sums>(count, body, Add{}, walk);
    }
    template <class Sums = double, class I, class Body>
    Sums largest(I count, Body body, double walk = 0) const {
        return reduce<Sums>(count, body, KeepLarger{}, walk);
    }
    /// Rows that wait for earlier rows. A team of `lanes` threads calls attempt(i, team, bookmark) until it returns
    /// true. Rows start in order, so the earliest unfinished one can always finish.
    template <class Attempt>
    void in_order(Index count, int lanes, Attempt attempt) const;

    // ---- Loops over vectors. body(seen_in_loop(state[column]), entry) gets its own copy; nothing waits for the host.

    template <class State, class Body>
    void for_each_entry(Shape shape, const State* state, Body body) const;
    /// Every sum over a vector passes through here. finish(column, sums) runs once for each column, on the device.
    /// With `ranks` it is the sum over all of them, and waits for the host.
    template <class State, class Body, class Finish>
    void sum_entries(Shape shape, const State* state, Body body, Finish finish) const;

    // ---- Whole arrays

    /// Replaces the first `count` of count + 1 sizes by their starts, and the last by the total, which it returns.
    Offset scan(Offset* sizes, Offset count) const;
    /// Stable, by the low `bits` bits of the keys. The arrays may be replaced by new ones.
    template <class Key, class Value>
    void sort_by_key(Array<Key>& keys, Array<Value>& values, int bits) const;

    struct Usage {
        std::size_t live = 0, peak = 0, allocations = 0;
    };

private:
    struct Shared {
        Usage usage;
        Native native;
    };
    std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();  // first, since the references below lead into it

public:
    const Usage& usage = shared_->usage;
    Native& native = shared_->native;
    const StopMask stop_mask{};
    Ranks* const ranks = nullptr;         ///< if the vectors are spread over several processes
    const std::size_t budget = SIZE_MAX;  ///< for `usage.live`
    GraphBuilder* const graph = nullptr;  ///< if work is being recorded

private:
    Device(std::shared_ptr<Shared> shared, StopMask mask, Ranks* group, std::size_t bytes, GraphBuilder* builder)
        : shared_(std::move(shared)), stop_mask(mask), ranks(group), budget(bytes), graph(builder) {}

    [[nodiscard]] void* take_memory(std::size_t bytes) const;
    static void return_memory(const Native& native, void* memory);
};

/// Numbers in a sum that goes over ranks. It is fixed, since ranks may take paths that form more or fewer of them.
constexpr int shared_terms = 12;

/// Replaces numbers in device memory by their sums over the ranks.
void sum_over_ranks(const Device& device, double* values, int count);

/// Work that is queued over and over behind a stop mask, and a state that the host looks at after each round without
/// holding up the device. On a GPU the work is recorded once, as a graph, unless it needs the host or
/// calls a vendor's library.
class Replay {
public:
    /// It is called with the masked view, and must queue all its work on that.
    using Work = std::function<void(const Device&)>;

    Replay(const Device& device, StopMask stop_mask, Work work, const void* state, std::size_t state_bytes,
           bool is_recorded);

    /// At most `rounds_in_flight` rounds may be queued and not yet collected.
    void queue();
    /// Waits for the oldest round, and copies the state as that round left it.
    void collect(void* state);
    /// Forgets the rounds that were not collected.
    void restart() { recording_.collected = recording_.queued; }

private:
    Device masked_;
    Work work_;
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
