#include "core/host_memory.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <limits>

namespace krylite {

namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

std::size_t number_in(const std::string& text, std::size_t otherwise) {
    std::from_chars(text.data(), text.data() + text.size(), otherwise);
    return otherwise;
}

/// A limit may stand on any group above ours. Cached files do not count as used, since they give way.
std::size_t room_in_groups(const std::filesystem::path& mount, std::filesystem::path group, const char* limit_file,
                           const char* usage_label) {
    std::size_t room = unlimited;
    for (group = group.relative_path();; group = group.parent_path()) {
        const std::size_t limit = number_in(system_entry(mount / group / limit_file, ""), unlimited);
        const std::size_t used = number_in(system_entry(mount / group / "memory.stat", usage_label), 0);
        room = std::min(room, limit - std::min(limit, used));
        if (group.empty()) return room;
    }
}

}  // namespace

std::string system_entry(const std::filesystem::path& file, std::string_view label) {
    std::ifstream lines(file);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(label)) return line.erase(0, line.find_first_not_of(": \t", label.size()));
    }
    return {};
}

std::size_t available_host_bytes(const std::filesystem::path& root) {
    std::size_t room = number_in(system_entry(root / "proc/meminfo", "MemAvailable"), unlimited / 1024) * 1024;
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
        if (line.starts_with("0::")) {
            room = std::min(room, room_in_groups(root / "sys/fs/cgroup", group, "memory.max", "anon "));
        } else if (line.find(":memory:") != std::string::npos) {
            room = std::min(
                room, room_in_groups(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes", "total_rss "));
        }
    }
    return room;
}

void copy_in_parallel(void* to, const void* from, std::size_t bytes) {
    constexpr std::size_t piece = 65536;
    if (bytes < 4 * piece) {
        if (bytes > 0) std::memcpy(to, from, bytes);
        return;
    }
#pragma omp parallel for schedule(static)
    for (std::size_t first = 0; first < bytes; first += piece)
        std::memcpy(static_cast<char*>(to) + first, static_cast<const char*>(from) + first,
                    std::min(piece, bytes - first));
}

}  // namespace krylite
