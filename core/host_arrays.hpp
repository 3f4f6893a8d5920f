// Host arrays whose size comes from the user.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "krylite/csr.hpp"

namespace krylite {

/// Throws if less memory is free than `purpose` needs. Linux would grant it, and then kill the process.
void require_memory(double bytes, std::string_view purpose);

void prefer_huge_pages(void* start, std::size_t bytes);
/// Also touches the memory on all threads, so it must hold nothing yet.
void map_pages(void* start, std::size_t bytes);

/// Zeros. Their page faults would otherwise cost as much as filling the array.
template <class T>
std::vector<T> large_array(std::size_t size) {
    std::vector<T> array;
    array.reserve(size);
    map_pages(array.data(), size * sizeof(T));
    array.resize(size);
    return array;
}

template <class T>
double csr_bytes(double rows, double nonzeros) {
    return rows * sizeof(Offset) + nonzeros * (sizeof(Index) + sizeof(T));
}

}  // namespace krylite
