#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace krylite {

/// What this process can still take before Linux kills it: the machine's free memory, within any cgroup's limit.
std::size_t available_host_bytes(const std::filesystem::path& root = "/");

/// What follows `label` and its separator, on the first line of a kernel file that starts with it.
std::string system_entry(const std::filesystem::path& file, std::string_view label);

/// memcpy on all threads, each of which thus first touches the pages that it will later work on.
void copy_in_parallel(void* to, const void* from, std::size_t bytes);

}  // namespace krylite
