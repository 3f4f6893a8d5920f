// A file is: a signature, a version, the length of a Python dictionary, that dictionary, and the items.
#include "io/matrix/npy.hpp"

#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/matrix/matrix_forms.hpp"

namespace krylite::io {
namespace {

constexpr std::string_view signature = "\x93NUMPY";
constexpr std::size_t longest_header = 65535;

Error error_in(const InputFile& file, std::string_view cause) { return bad_input("{}: {}", file.name(), cause); }

std::string_view take(InputFile& file, std::size_t count) {
    const std::string_view bytes = file.peek(count);
    if (bytes.size() < count) throw error_in(file, "the file is cut short");
    file.skip(count);
    return bytes;
}

/// Reading to the end also makes a zip archive test its checksum.
void expect_end(InputFile& file) {
    if (!file.peek(1).empty()) throw error_in(file, "more bytes follow than the header declares");
}

std::uint64_t bits_at(const char* at, std::size_t width, bool is_big_endian) {
    static_assert(std::endian::native == std::endian::little);
    std::uint64_t bits = 0;
    if (width == 8) {  // constant sizes become plain loads
        std::memcpy(&bits, at, 8);
    } else if (width == 4) {
        std::memcpy(&bits, at, 4);
    } else {
        std::memcpy(&bits, at, width);
    }
    return is_big_endian ? __builtin_bswap64(bits) >> (64 - 8 * width) : bits;
}

/// Of a complex item, one part.
double number_at(const char* at, const NpyHeader& header) {
    const std::size_t width = header.kind == 'c' ? header.width / 2 : header.width;
    const std::uint64_t bits = bits_at(at, width, header.is_big_endian);
    if (header.kind == 'f' || header.kind == 'c') {
        return width == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    }
    const std::size_t unused = 64 - 8 * width;
    if (header.kind == 'i') return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    return static_cast<double>(bits);
}

/// The text after "'key':".
std::string_view entry_of(std::string_view dictionary, std::string_view key, const InputFile& file) {
    const std::size_t colon = dictionary.find(':', dictionary.find(key));
    if (colon == std::string_view::npos) throw error_in(file, fmt::format("the header has no {}", key));
    return trimmed(dictionary.substr(colon + 1));
}

void read_type(std::string_view text, NpyHeader& header, const InputFile& file) {
    const std::string_view type = text.size() < 2 ? "" : text.substr(1, text.find(text.front(), 1) - 1);
    const std::string_view item = type.empty() ? "" : type.substr(1);
    constexpr std::array<std::string_view, 15> known{"f8", "f4", "c16", "c8", "i8", "i4", "i2", "i1",
                                                     "u8", "u4", "u2",  "u1", "b1", "S3", "U3"};
    if (std::ranges::count(known, item) == 0) {
        throw error_in(file, fmt::format("cannot read items of the type {}; save float64 or complex128 values, and a "
                                         "sparse matrix with scipy.sparse.save_npz",
                                         in_quotes(type)));
    }
    header.is_big_endian = type[0] == '>';
    header.kind = item[0];
    header.width = static_cast<std::size_t>(*parse_number(item.substr(1))) * (header.kind == 'U' ? 4 : 1);
}

void read_shape(std::string_view text, NpyHeader& header, const InputFile& file) {
    constexpr double most_items = 1e15;
    const std::size_t end = text.find(')');
    if (!text.starts_with('(') || end == std::string_view::npos) throw error_in(file, "the header's shape is damaged");
    for (const std::string_view word : split(text.substr(1, end - 1), ", L")) {
        const double size = parse_number(word).value_or(-1);
        if (!(size >= 0) || size != std::floor(size)) throw error_in(file, "the header's shape is damaged");
        if (size * std::max(1.0, static_cast<double>(header.count)) > most_items) {
            throw error_in(file, fmt::format("the header declares more than {} items", most_items));
        }
        header.shape.push_back(static_cast<std::int64_t>(size));
        header.count *= header.shape.back();
    }
}

template <class T>
constexpr double largest_item = sizeof(T) == 4 ? std::numeric_limits<Index>::max() : 1e15;

template <class T>
T item_at(const char* at, const NpyHeader& header, std::size_t place, const InputFile& file) {
    if constexpr (std::is_integral_v<T>) {
        constexpr double most = largest_item<T>;
        const double number = number_at(at, header);
        if (std::abs(number) > most)
            throw error_in(file, fmt::format("item {} is beyond the limit of {}", place, most));
        return static_cast<T>(number);
    } else {
        const T value = value_from<T>([&] { return number_at(std::exchange(at, at + header.width / 2), header); });
        if (!is_finite(value)) throw error_in(file, fmt::format("item {} is NaN or infinite", place));
        return value;
    }
}

/// Whether the items lie in the file as a T lies in memory.
template <class T>
bool is_stored_as(const NpyHeader& header) {
    constexpr char kind = std::is_integral_v<T> ? 'i' : is_std_complex<T> ? 'c' : 'f';
    return header.kind == kind && header.width == sizeof(T) && !header.is_big_endian;
}

/// Copies such items in one go. False if one may be refused, so that they must be looked at one by one.
template <class T>
bool copy_items(std::string_view bytes, std::span<T> items) {
    std::memcpy(static_cast<void*>(items.data()), bytes.data(), bytes.size());
    int doubtful = 0;
    for (const T item : items) {
        if constexpr (std::is_integral_v<T>) {
            doubtful |= int(item < 0 || item > T(largest_item<T>));
        } else {
            doubtful |= int(!(item - item == T(0)));  // NOLINT(misc-redundant-expression): NaN unless it is finite
        }
    }
    return doubtful == 0;
}

template <class T>
AnyDense read_dense(InputFile& file, const NpyHeader& header, Index rows, Index columns) {
    std::vector<T> items = read_npy_items<T>(file, header);
    return header.is_by_columns ? Dense<T>{rows, columns, std::move(items)}
                                : from_rows(rows, columns, std::move(items));
}

}  // namespace

bool is_npy(std::string_view start) { return start.starts_with(signature); }

NpyHeader read_npy_header(InputFile& file) {
    const std::string_view start = take(file, signature.size() + 2);
    const char version = start[signature.size()];
    if (!is_npy(start) || version < 1 || version > 3) throw error_in(file, "this is no .npy file of version 1, 2 or 3");
    const std::size_t length_width = version == 1 ? 2 : 4;
    const std::size_t length = bits_at(&take(file, length_width).front(), length_width, false);
    if (length > longest_header)
        throw error_in(file, fmt::format("the header is longer than {} bytes", longest_header));
    const std::string_view dictionary = take(file, length);

    NpyHeader header;
    read_type(entry_of(dictionary, "descr", file), header, file);
    read_shape(entry_of(dictionary, "shape", file), header, file);
    const std::string_view order = entry_of(dictionary, "fortran_order", file);
    header.is_by_columns = order.starts_with("True");
    if (!header.is_by_columns && !order.starts_with("False")) throw error_in(file, "the header's order is damaged");
    if (const auto left = file.bytes_left(); left && header.count * header.width > *left) {
        throw error_in(file, fmt::format("the header declares {} items, but only {} follow: the file is cut short",
                                         header.count, byte_text(static_cast<double>(*left))));
    }
    return header;
}

template <class T>
std::vector<T> read_npy_items(InputFile& file, const NpyHeader& header) {
    constexpr std::string_view kinds = std::is_integral_v<T> ? "iu" : is_std_complex<T> ? "c" : "fiub";
    if (kinds.find(header.kind) == std::string_view::npos) {
        throw error_in(file, std::is_integral_v<T> ? "expected integers" : "expected numbers");
    }
    require_memory(static_cast<double>(header.count) * sizeof(T), "reading " + file.name());
    std::vector<T> items;
    items.reserve(header.count);
    prefer_huge_pages(items.data(), header.count * sizeof(T));
    while (items.size() < header.count) {
        constexpr std::size_t at_once = 65536;
        const std::size_t first = items.size();
        items.resize(std::min(first + at_once, header.count));
        const std::span<T> fresh = std::span(items).subspan(first);
        const std::string_view bytes = take(file, fresh.size() * header.width);
        if (is_stored_as<T>(header) && copy_items(bytes, fresh)) continue;
        for (std::size_t k = 0; k < fresh.size(); ++k)
            fresh[k] = item_at<T>(&bytes[k * header.width], header, first + k, file);
    }
    expect_end(file);
    return items;
}

template std::vector<Index> read_npy_items(InputFile&, const NpyHeader&);
template std::vector<Offset> read_npy_items(InputFile&, const NpyHeader&);
template std::vector<double> read_npy_items(InputFile&, const NpyHeader&);
template std::vector<ComplexDouble> read_npy_items(InputFile&, const NpyHeader&);

std::string read_npy_word(InputFile& file, const NpyHeader& header) {
    std::string word(take(file, header.width));
    std::erase(word, '\0');
    expect_end(file);
    return word;
}

AnyDense read_npy_array(InputFile& file, const NpyHeader& header) {
    if (header.shape.empty() || header.shape.size() > 2) {
        throw error_in(file, fmt::format("the array has {} dimensions, not 1 or 2", header.shape.size()));
    }
    constexpr Index most = std::numeric_limits<Index>::max();
    if (std::ranges::max(header.shape) > most)
        throw error_in(file, fmt::format("the limit is {} rows and columns", most));
    const auto rows = static_cast<Index>(header.shape[0]);
    const auto columns = static_cast<Index>(header.shape.size() == 2 ? header.shape[1] : 1);
    return header.kind == 'c' ? read_dense<ComplexDouble>(file, header, rows, columns)
                              : read_dense<double>(file, header, rows, columns);
}

NpyArray npy_array_of(const AnyDense& vectors) {
    NpyArray array = std::visit([](const auto& dense) { return npy_array_of(dense.value); }, vectors);
    if (const auto [rows, columns] = shape_of(vectors); columns != 1)
        array.shape = fmt::format("({}, {})", rows, columns);
    return array;
}

void write_npy(Packer& out, const NpyArray& array, const std::string& member) {
    constexpr std::size_t header_bytes = 128;  // a multiple of 64, with room for any two sizes
    constexpr std::size_t length = header_bytes - signature.size() - 4;
    const bool has_columns = array.shape.find(' ') != std::string::npos;
    std::string header = std::string(signature) + std::string{1, 0, length, 0};
    header += fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", array.type,
                          has_columns ? "True" : "False", array.shape);
    header.resize(header_bytes, ' ');
    header.back() = '\n';
    if (!member.empty()) out.start_member(member, header.size() + array.bytes.size());
    out.write(header);
    out.write(array.bytes);
}

}  // namespace krylite::io
