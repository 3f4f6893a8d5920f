// All numbers are big-endian. A matrix is: class, rows, columns, non-zeros, row lengths, columns, values.
// A vector is: class, rows, values. The file does not record how wide its numbers are.
#include "io/petsc_binary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "core/error.hpp"
#include "io/assemble.hpp"
#include "io/host_memory.hpp"
#include "io/parallel.hpp"

namespace krylite::io {
namespace {

constexpr std::int64_t vector_class = 1211214;
constexpr std::int64_t matrix_class = 1211216;
constexpr std::int64_t least_class = 1211211;
constexpr std::int64_t greatest_class = 1211230;

template <class Number>
Number big_endian(const char* at) {
    static_assert(std::endian::native == std::endian::little);
    std::conditional_t<sizeof(Number) == 4, std::uint32_t, std::uint64_t> bits = 0;
    std::memcpy(&bits, at, sizeof bits);
    if constexpr (sizeof bits == 4) {
        return std::bit_cast<Number>(__builtin_bswap32(bits));
    } else {
        return std::bit_cast<Number>(__builtin_bswap64(bits));
    }
}

std::int64_t integer_at(const char* at, std::size_t width) {
    return width == 4 ? big_endian<std::int32_t>(at) : big_endian<std::int64_t>(at);
}

/// The class of the object that `bytes` start with, or 0.
std::int64_t class_at(std::string_view bytes, std::size_t width) {
    const std::int64_t id = bytes.size() < width ? 0 : integer_at(&bytes.front(), width);
    return id >= least_class && id <= greatest_class ? id : 0;
}

std::size_t index_width_of(std::string_view start) { return class_at(start, 4) != 0 ? 4 : 8; }

class PetscReader {
public:
    explicit PetscReader(InputFile& file) : file_(file), index_width_(index_width_of(rest())) {}

    FileContents read() {
        if (class_at(rest(), index_width_) == vector_class) return {read_vector(), {}, notes_};
        AnyCsr matrix = read_matrix();
        std::optional<AnyDense> rhs;
        if (class_at(rest(), index_width_) == vector_class) rhs = read_vector();
        return {std::move(matrix), std::move(rhs), notes_};
    }

private:
    std::string_view rest() { return file_.peek(std::string_view::npos); }

    [[nodiscard]] Error error(std::string_view cause) const { return bad_input("{}: {}", file_.name(), cause); }

    std::int64_t read_integer() {
        if (rest().size() < index_width_) throw error("the file is cut short within a PETSc header");
        const std::int64_t number = integer_at(&rest().front(), index_width_);
        file_.skip(index_width_);
        return number;
    }

    Index read_size(std::string_view what) {
        const std::int64_t size = read_integer();
        constexpr Index most = std::numeric_limits<Index>::max();
        if (size < 0 || size > most) throw error(fmt::format("{} {} are outside the range 0 to {}", size, what, most));
        return static_cast<Index>(size);
    }

    /// The width at which `count` values, after `indices` integers, end where the file ends or another object starts.
    std::size_t find_value_width(std::size_t indices, std::size_t count, std::string_view object) {
        const std::string_view bytes = rest();
        for (const std::size_t width : std::array<std::size_t, 3>{8, 16, 4}) {
            if (count > bytes.size()) break;
            const std::size_t end = indices * index_width_ + count * width;
            if (end > bytes.size() || (end < bytes.size() && class_at(bytes.substr(end), index_width_) == 0)) continue;
            if (width == 4) {
                notes_.push_back(fmt::format("{}: by its size, the {} is in single precision", file_.name(), object));
            }
            return width;
        }
        throw error(
            fmt::format("the {} declares {} entries, which do not match the {} bytes that follow: the file is "
                        "cut short or damaged",
                        object, count, bytes.size()));
    }

    /// Fills an array with decode(bytes, position) for each of the next `count` items.
    template <class T, class Decode>
    std::vector<T> read_array(std::size_t count, std::size_t width, Decode decode) {
        std::vector<T> array = large_array<T>(count);
        const char* const start = rest().data();
        parallel_ranges(count, [&](std::size_t begin, std::size_t end) {
            for (std::size_t k = begin; k < end; ++k) array[k] = decode(start + k * width, k);
        });
        file_.skip(count * width);
        return array;
    }

    template <class T>
    std::vector<T> read_values(std::size_t count, std::size_t width, std::string_view object) {
        return read_array<T>(count, width, [&](const char* at, std::size_t k) {
            T value = width == 4 ? big_endian<float>(at) : big_endian<double>(at);
            if constexpr (is_complex<T>) value.imag(big_endian<double>(at + 8));
            if (!is_finite(value)) throw error(fmt::format("value {} of the {} is NaN or infinite", k + 1, object));
            return value;
        });
    }

    AnyDense read_vector() {
        read_integer();
        const Index rows = read_size("rows");
        const std::size_t width = find_value_width(0, rows, "vector");
        if (width == 16) return Dense<Complex>{rows, 1, read_values<Complex>(rows, width, "vector")};
        return Dense<double>{rows, 1, read_values<double>(rows, width, "vector")};
    }

    std::vector<Offset> read_row_starts(Index rows, Offset nonzeros) {
        std::vector<Offset> row_start = large_array<Offset>(static_cast<std::size_t>(rows) + 1);
        const char* const lengths = rest().data();
        for (Index row = 0; row < rows; ++row) {
            const std::int64_t length = integer_at(lengths + row * index_width_, index_width_);
            if (length < 0 || length > nonzeros - row_start[row]) {
                throw error(fmt::format("row {} has length {}, which the header's {} entries do not allow", row + 1,
                                        length, nonzeros));
            }
            row_start[row + 1] = row_start[row] + length;
        }
        if (row_start.back() != nonzeros) {
            throw error(
                fmt::format("the rows hold {} entries, but the header declares {}", row_start.back(), nonzeros));
        }
        file_.skip(rows * index_width_);
        return row_start;
    }

    template <class T>
    Csr<T> read_rows(Index rows, Index columns, Offset nonzeros, std::size_t value_width) {
        require_memory(csr_bytes<T>(rows, static_cast<double>(nonzeros)), "reading " + file_.name());
        Csr<T> a{rows, columns, read_row_starts(rows, nonzeros), {}, {}};
        a.column = read_array<Index>(nonzeros, index_width_, [&](const char* at, std::size_t k) {
            const std::int64_t column = integer_at(at, index_width_);
            if (column >= 0 && column < columns) return static_cast<Index>(column);
            throw error(
                fmt::format("entry {} has column index {}, outside the range 0 to {}", k + 1, column, columns - 1));
        });
        a.value = read_values<T>(nonzeros, value_width, "matrix");
        sort_and_sum_rows(a);
        return a;
    }

    AnyCsr read_matrix() {
        read_integer();
        const Index rows = read_size("rows");
        const Index columns = read_size("columns");
        const Offset nonzeros = read_integer();
        if (nonzeros < 0) throw error("this is no sparse matrix; have PETSc write it in the AIJ format");
        const auto count = static_cast<std::size_t>(nonzeros);
        const std::size_t width = find_value_width(rows + count, count, "matrix");
        if (width == 16) return read_rows<Complex>(rows, columns, nonzeros, width);
        return read_rows<double>(rows, columns, nonzeros, width);
    }

    InputFile& file_;
    std::size_t index_width_;
    std::vector<std::string> notes_;
};

}  // namespace

bool is_petsc_binary(std::string_view start) {
    const std::int64_t id = class_at(start, index_width_of(start));
    return id == matrix_class || id == vector_class;
}

FileContents read_petsc_binary(InputFile& file) { return PetscReader(file).read(); }

}  // namespace krylite::io
