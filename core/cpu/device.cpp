#include "core/device.hpp"

#include <fmt/core.h>
#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/host_memory.hpp"

namespace krylite::on_cpu {

namespace {

constexpr Offset work_for_a_thread = 1024;
constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

}  // namespace

void Chunks::run(Offset work, const void* closure, void (*call)(const void*, int)) const {
    if (count < 2 || work < work_for_a_thread * omp_get_max_threads()) {
        for (int chunk = 0; chunk < count; ++chunk) call(closure, chunk);
        return;
    }
#pragma omp parallel
    {
        const DefaultFloatingPointModes modes;
#pragma omp for schedule(static) nowait
        for (int chunk = 0; chunk < count; ++chunk) call(closure, chunk);
    }
}

// The CPU needs no state for these, but the GPU's versions of the same members do.
// NOLINTBEGIN(readability-convert-member-functions-to-static)

Device::Device(int /*ordinal*/, void* /*stream*/) {}

std::string Device::name() const { return "cpu"; }

std::string Device::hardware() const {
    return fmt::format("{}, {} threads", system_entry("/proc/cpuinfo", "model name"), omp_get_max_threads());
}

void Device::wait() const {}

std::size_t Device::available_bytes() const { return available_host_bytes(); }

bool Device::reaches(const void* /*address*/) const { return true; }

std::shared_ptr<void> Device::allocate_on_host(std::size_t bytes) const { return allocate(bytes); }

void* Device::take_memory(std::size_t bytes) const {
    const bool large = bytes >= 2 * huge_page;
    void* memory = nullptr;
    if (posix_memalign(&memory, large ? huge_page : cache_line, bytes) != 0) return nullptr;
    if (large) madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

void Device::return_memory(const Native& /*native*/, void* memory) { std::free(memory); }

void Device::copy_bytes(void* to, const void* from, std::size_t bytes) const { copy_in_parallel(to, from, bytes); }

void Device::fill_bytes(void* to, int byte, std::size_t bytes) const {
    const Chunks chunks{static_cast<Offset>(bytes)};
    chunks.run(chunks.total / 64, [&](int chunk) {
        std::memset(static_cast<char*>(to) + chunks.begin(chunk), byte, chunks.end(chunk) - chunks.begin(chunk));
    });
}

Offset Device::scan(Offset* sizes, Offset count) const {
    const Chunks chunks{count + 1};
    std::array<Offset, Chunks::most> start;
    chunks.run(count / 8, [&](int chunk) {
        start[chunk] =
            std::reduce(sizes + chunks.begin(chunk), sizes + chunks.end(chunk) - (chunk + 1 == chunks.count ? 1 : 0));
    });
    std::exclusive_scan(start.begin(), start.begin() + chunks.count, start.begin(), Offset{0});
    chunks.run(count / 8, [&](int chunk) {
        std::exclusive_scan(sizes + chunks.begin(chunk), sizes + chunks.end(chunk), sizes + chunks.begin(chunk),
                            start[chunk]);
    });
    return sizes[count];
}

// NOLINTEND(readability-convert-member-functions-to-static)

// A radix sort, eight bits at a time.
template <class Key, class Value>
void Device::sort_by_key(Array<Key>& keys, Array<Value>& values, int bits) const {
    constexpr int digits = 256;
    const Offset size = keys.size();
    const Chunks chunks{size, greater(16 * Chunks::grain, divide_up(size, 64))};
    Array<Key> other_keys = array<Key>(size);
    Array<Value> other_values = array<Value>(size);
    std::vector<std::array<Offset, digits>> next(chunks.count);
    for (int shift = 0; shift < bits; shift += 8) {
        const Key* key = keys.data();
        const auto digit = [=](Offset k) { return (key[k] >> shift) & (digits - 1); };
        chunks.run(size, [&](int chunk) {
            next[chunk].fill(0);
            for (Offset k = chunks.begin(chunk), end = chunks.end(chunk); k < end; ++k) ++next[chunk][digit(k)];
        });
        Offset start = 0;
        for (int d = 0; d < digits; ++d) {
            for (auto& counts : next) start += std::exchange(counts[d], start);
        }
        chunks.run(size, [&](int chunk) {
            for (Offset k = chunks.begin(chunk), end = chunks.end(chunk); k < end; ++k) {
                const Offset to = next[chunk][digit(k)]++;
                other_keys.data()[to] = key[k];
                other_values.data()[to] = values.data()[k];
            }
        });
        std::swap(keys, other_keys);
        std::swap(values, other_values);
    }
}

template void Device::sort_by_key(Array<Index>&, Array<Index>&, int) const;
template void Device::sort_by_key(Array<Offset>&, Array<Offset>&, int) const;

Replay::Replay(const Device& device, StopMask stop_mask, Work work, const void* state, std::size_t state_bytes,
               bool /*is_recorded*/)
    : masked_(device.with_stop_mask(stop_mask)), work_(std::move(work)), state_(state), state_bytes_(state_bytes) {}

void Replay::queue() { work_(masked_); }

void Replay::collect(void* state) { std::memcpy(state, state_, state_bytes_); }

}  // namespace krylite::on_cpu
