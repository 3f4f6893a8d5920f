#include "core/host_arrays.hpp"

#include <sys/mman.h>

#include <memory>

#include "core/error.hpp"
#include "core/host_memory.hpp"
#include "core/parallel.hpp"

namespace krylite {

void require_memory(double bytes, std::string_view purpose) {
    constexpr double not_worth_asking = 4e6;
    if (bytes < not_worth_asking) return;
    const auto available = static_cast<double>(available_host_bytes());
    if (bytes <= available) return;
    throw machine_failure("out of memory: {} needs {}, and {} are free", purpose, byte_text(bytes),
                          byte_text(available));
}

void prefer_huge_pages(void* start, std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
        madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
    }
}

void map_pages(void* start, std::size_t bytes) {
    constexpr std::size_t page = 4096, piece = std::size_t{4} << 20;
    prefer_huge_pages(start, bytes);
    parallel_tasks(bytes / piece, [=](std::size_t i) {
        for (std::size_t k = i * piece; k < (i + 1) * piece; k += page) static_cast<char*>(start)[k] = 0;
    });
}

}  // namespace krylite
