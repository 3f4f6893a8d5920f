// NumPy's format for one array.
#pragma once

#include <cstdint>

#include "core/matrix_data.hpp"
#include "io/input_file.hpp"
#include "io/packer.hpp"

namespace krylite::io {

bool is_npy(std::string_view start);

struct NpyHeader {
    char kind = 'f';  ///< NumPy's letter: b, i, u, f, c, S or U
    std::size_t width = 0;
    bool is_big_endian = false;
    bool is_by_columns = false;
    std::vector<std::int64_t> shape;
    std::size_t count = 1;
};

NpyHeader read_npy_header(InputFile& file);

/// The items in the file's order. T is double, Complex, or for an array of integers Index or Offset.
template <class T>
std::vector<T> read_npy_items(InputFile& file, const NpyHeader& header);

/// A short string.
std::string read_npy_word(InputFile& file, const NpyHeader& header);

/// An array of one or two dimensions.
AnyDense read_npy_array(InputFile& file, const NpyHeader& header);
inline AnyDense read_npy(InputFile& file) { return read_npy_array(file, read_npy_header(file)); }

/// Someone else's items, column by column.
struct NpyArray {
    std::string_view type;  ///< such as "<f8"
    std::string shape;      ///< such as "(3, 2)"
    std::string_view bytes;
};

template <class T>
NpyArray npy_array_of(const std::vector<T>& items) {
    constexpr std::string_view integer = sizeof(T) == 4 ? "<i4" : "<i8";
    return {is_std_complex<T>       ? "<c16"
            : std::is_integral_v<T> ? integer
                                    : "<f8",
            '(' + std::to_string(items.size()) + ",)",
            {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)}};
}

/// A single vector has one dimension.
NpyArray npy_array_of(const AnyDense& vectors);

/// As a `member` of a zip archive, unless that is empty.
void write_npy(Packer& out, const NpyArray& array, const std::string& member);

}  // namespace krylite::io
