#include "io/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>

#include "core/error.hpp"

namespace krylite::io {

void require_memory(double bytes, std::string_view purpose) {
    const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
    if (bytes <= installed) return;
    throw machine_failure("out of memory: {} needs {}, and this machine has {}", purpose, byte_text(bytes),
                          byte_text(installed));
}

void prefer_huge_pages(void* start, std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
        madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
    }
}

}  // namespace krylite::io
