// All numbers are big-endian. A matrix is: class, rows, columns, non-zeros, row lengths, columns, values.
// A dense one has -1 for non-zeros, and then its values row by row. A vector is: class, rows, values.
// An index set is: class, length, indices.
// The file does not record how wide its numbers are.
#include "io/matrix/petsc/petsc_binary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <set>
#include <utility>

#include "core/error.hpp"
#include "core/host_arrays.hpp"
#include "core/parallel.hpp"
#include "io/matrix/assemble.hpp"
#include "io/matrix/matrix_forms.hpp"
#include "io/matrix/petsc/petsc_classes.hpp"

namespace krylite::io {
namespace {

using namespace petsc;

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

std::size_t width_of(PetscValues type) {
    return type == PetscValues::real_single ? 4 : type == PetscValues::complex_double ? 16 : 8;
}

bool is_real(PetscValues type) { return type == PetscValues::real_single || type == PetscValues::real_double; }

/// Tells doubles from pairs of floats, if the values allow it. The second half of a double is as good as random, so
/// as a float it is near the first half in size about one time in eight. An imaginary part mostly is.
PetscValues type_of_eight_bytes(std::string_view values) {
    constexpr std::size_t samples = 4096;
    constexpr double near = 65536;
    std::set<std::int32_t> seen{0};
    std::size_t alike = 0;
    for (std::size_t k = 0; k < values.size(); k += 8 * (values.size() / (8 * samples) + 1)) {
        if (!seen.insert(big_endian<std::int32_t>(&values[k + 4])).second) continue;
        const double first = std::abs(big_endian<float>(&values[k]));
        const double second = std::abs(big_endian<float>(&values[k + 4]));
        if (first == 0 || (second < first * near && first < second * near)) ++alike;
    }
    const std::size_t distinct = seen.size() - 1;
    if (2 * alike >= distinct + 6) return PetscValues::complex_single;
    return distinct >= 6 && 3 * alike <= distinct ? PetscValues::real_double : PetscValues::unknown;
}

/// The items to read, of `count`.
struct Slice {
    std::size_t count;
    std::size_t first = 0;
    std::size_t last = count;
};

class PetscReader {
public:
    PetscReader(InputFile& file, PetscValues declared)
        : file_(file), index_width_(index_width_of(rest())), declared_(declared) {}

    FileContents read() {
        if (class_at(rest(), index_width_) == vector_class) return {read_vector(), {}, notes_};
        FileContents contents = read_matrix();
        skip_to_vector();
        if (class_at(rest(), index_width_) == vector_class) contents.rhs = read_vector();
        contents.notes = notes_;
        return contents;
    }

    std::optional<FileContents> read_some_rows(const RowChoice& choose) {
        const std::int64_t rows = integer_ahead(1);
        if (integer_ahead(0) != matrix_class || rows < 0 || integer_ahead(2) != rows || integer_ahead(3) < 0)
            return std::nullopt;
        const auto [first, last] = choose(rows);
        const Slice slice{std::size_t(rows), std::size_t(first), std::size_t(last)};
        FileContents contents = read_matrix(slice);
        skip_to_vector();
        if (integer_ahead(0) == vector_class) {
            if (integer_ahead(1) != rows) return std::nullopt;
            contents.rhs = read_vector(slice);
        }
        contents.notes = notes_;
        return contents;
    }

private:
    /// -1 past the end of the file.
    std::int64_t integer_ahead(std::size_t i) {
        return rest().size() < (i + 1) * index_width_ ? -1 : integer_at(&rest()[i * index_width_], index_width_);
    }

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

    /// Whether `count` values, `start` bytes ahead, end where the file ends or another object starts.
    bool fits(std::size_t start, std::size_t count, PetscValues type) {
        const std::string_view bytes = rest();
        const std::size_t end = start + count * width_of(type);
        if (count > bytes.size() || end > bytes.size()) return false;
        return end == bytes.size() || class_at(bytes.substr(end), index_width_) != 0;
    }

    PetscValues find_type(std::size_t indices, std::size_t count, std::string_view object) {
        const std::size_t start = indices * index_width_;
        const bool is_first = !std::exchange(has_read_values_, true);
        if (declared_ != PetscValues::unknown && fits(start, count, declared_)) return declared_;
        // The narrowest first: a wider type could end at the end of the next object.
        for (const PetscValues type :
             {PetscValues::real_single, PetscValues::real_double, PetscValues::complex_double}) {
            if (!fits(start, count, type)) continue;
            if (count == 0) return PetscValues::real_double;
            if (is_first && declared_ != PetscValues::unknown) {
                throw error(
                    fmt::format("problem.petsc_values names a type of {} bytes, but the values of the {} have {}",
                                width_of(declared_), object, width_of(type)));
            }
            if (is_first) state_doubts(type, rest().substr(start, count * width_of(type)));
            return type;
        }
        throw error(
            fmt::format("the {} declares {} entries, which do not match the {} bytes that follow: the file is "
                        "cut short or damaged",
                        object, count, rest().size()));
    }

    void state_doubts(PetscValues type, std::string_view values) {
        const auto note = [&](std::string_view text) { notes_.push_back(fmt::format("{}: {}", file_.name(), text)); };
        if (type == PetscValues::real_single) note("by their size, the values are in single precision");
        if (type == PetscValues::complex_double) note("values of 16 bytes are read as complex, not as __float128");
        if (type != PetscValues::real_double) return;
        const PetscValues likely = type_of_eight_bytes(values);
        if (likely == PetscValues::complex_single) {
            throw error(
                "the values look like complex single precision, which has the size of real double; set "
                "problem.petsc_values to complex_single or double");
        }
        if (likely == PetscValues::unknown) {
            note("read as real double, though complex single has the same size; problem.petsc_values settles it");
        }
    }

    /// Fills an array with decode(bytes, position) for the slice of the next items, and skips them all.
    template <class T, class Decode>
    std::vector<T> read_array(Slice slice, std::size_t width, Decode decode) {
        std::vector<T> array = large_array<T>(slice.last - slice.first);
        const char* const start = rest().data();
        parallel_ranges(array.size(), [&](std::size_t begin, std::size_t end) {
            for (std::size_t k = begin; k < end; ++k)
                array[k] = decode(start + (slice.first + k) * width, slice.first + k);
        });
        file_.skip(slice.count * width);
        return array;
    }

    template <class T>
    std::vector<T> read_values(Slice slice, PetscValues type, std::string_view object) {
        const std::size_t part = width_of(type) / (is_std_complex<T> ? 2 : 1);
        require_memory(static_cast<double>(slice.last - slice.first) * sizeof(T), "reading " + file_.name());
        return read_array<T>(slice, width_of(type), [&](const char* at, std::size_t k) {
            const T value = value_from<T>([&]() -> double {
                const char* number = std::exchange(at, at + part);
                return part == 4 ? big_endian<float>(number) : big_endian<double>(number);
            });
            if (!is_finite(value)) throw error(fmt::format("value {} of the {} is NaN or infinite", k + 1, object));
            return value;
        });
    }

    AnyDense read_dense(Index rows, Index columns, Slice slice, std::string_view object) {
        const PetscValues type = find_type(0, slice.count, object);
        if (is_real(type)) return from_rows(rows, columns, read_values<double>(slice, type, object));
        return from_rows(rows, columns, read_values<ComplexDouble>(slice, type, object));
    }

    AnyDense read_vector(std::optional<Slice> some = {}) {
        read_integer();
        const Slice all{std::size_t(read_size("rows"))};
        const Slice slice = some.value_or(all);
        return read_dense(Index(slice.last - slice.first), 1, slice, "vector");
    }

    /// Among all the file's entries.
    std::vector<Offset> read_row_starts(Slice rows, Offset nonzeros) {
        require_memory(static_cast<double>(rows.last - rows.first) * sizeof(Offset), "reading " + file_.name());
        std::vector<Offset> row_start = large_array<Offset>(rows.last - rows.first + 1);
        Offset total = 0;
        const char* const lengths = rest().data();
        for (std::size_t row = 0; row < rows.count; ++row) {
            const std::int64_t length = integer_at(lengths + row * index_width_, index_width_);
            if (length < 0 || length > nonzeros - total) {
                throw error(fmt::format("row {} has length {}, which the header's {} entries do not allow", row + 1,
                                        length, nonzeros));
            }
            total += length;
            if (row + 1 >= rows.first && row < rows.last) row_start[row + 1 - rows.first] = total;
        }
        if (total != nonzeros) {
            throw error(fmt::format("the rows hold {} entries, but the header declares {}", total, nonzeros));
        }
        file_.skip(rows.count * index_width_);
        return row_start;
    }

    template <class T>
    Csr<T> read_rows(Slice rows, Index columns, Offset nonzeros, PetscValues type) {
        Csr<T> a{Index(rows.last - rows.first), columns, read_row_starts(rows, nonzeros), {}, {}};
        const Slice entries{std::size_t(nonzeros), std::size_t(a.row_start.front()), std::size_t(a.row_start.back())};
        for (Offset& start : a.row_start) start -= Offset(entries.first);
        require_memory(csr_bytes<T>(0, static_cast<double>(a.nonzeros())), "reading " + file_.name());
        a.column = read_array<Index>(entries, index_width_, [&](const char* at, std::size_t k) {
            const std::int64_t column = integer_at(at, index_width_);
            if (column >= 0 && column < columns) return static_cast<Index>(column);
            throw error(
                fmt::format("entry {} has column index {}, outside the range 0 to {}", k + 1, column, columns - 1));
        });
        a.value = read_values<T>(entries, type, "matrix");
        sort_and_sum_rows(a);
        return a;
    }

    FileContents read_matrix(std::optional<Slice> some = {}) {
        read_integer();
        const Index rows = read_size("rows");
        const Index columns = read_size("columns");
        const Offset nonzeros = read_integer();
        if (nonzeros == dense_marker) return {read_dense(rows, columns, {std::size_t(rows) * columns}, "matrix")};
        if (nonzeros < 0) throw error("the matrix is neither sparse nor dense; have PETSc write it in the AIJ format");
        const auto count = static_cast<std::size_t>(nonzeros);
        const PetscValues type = find_type(rows + count, count, "matrix");
        const Slice slice = some.value_or(Slice{std::size_t(rows)});
        if (is_real(type)) return {AnyCsr(read_rows<double>(slice, columns, nonzeros, type))};
        return {AnyCsr(read_rows<ComplexDouble>(slice, columns, nonzeros, type))};
    }

    void skip_matrix() {
        read_integer();
        const std::size_t rows = read_size("rows");
        const std::size_t columns = read_size("columns");
        const Offset nonzeros = read_integer();
        const bool is_dense = nonzeros == dense_marker;
        const std::size_t count = is_dense ? rows * columns : static_cast<std::size_t>(nonzeros);
        const std::size_t indices = is_dense ? 0 : rows + count;
        const PetscValues type = find_type(indices, count, "next matrix");
        file_.skip(indices * index_width_ + count * width_of(type));
    }

    void skip_index_set() {
        read_integer();
        const std::size_t bytes = read_size("indices") * index_width_;
        if (bytes > rest().size()) throw error("the file is cut short within an index set");
        file_.skip(bytes);
    }

    /// PETSc's -ksp_view_* options write A, the matrix of the preconditioner, b and x to one file, in that order.
    void skip_to_vector() {
        int matrices = 1;
        while (integer_ahead(0) == matrix_class || integer_ahead(0) == index_set_class) {
            if (integer_ahead(0) == matrix_class) {
                skip_matrix();
                ++matrices;
            } else {
                skip_index_set();
            }
        }
        if (matrices > 1) notes_.push_back(fmt::format("{}: A is the first of {} matrices", file_.name(), matrices));
    }

    InputFile& file_;
    std::size_t index_width_;
    PetscValues declared_;
    bool has_read_values_ = false;
    std::vector<std::string> notes_;
};

}  // namespace

bool is_petsc_binary(std::string_view start) {
    const std::int64_t id = class_at(start, index_width_of(start));
    return id == matrix_class || id == vector_class;
}

FileContents read_petsc_binary(InputFile& file, PetscValues values) { return PetscReader(file, values).read(); }

std::optional<FileContents> read_petsc_rows(const std::filesystem::path& path, PetscValues values,
                                            const RowChoice& choose) {
    std::error_code unreadable;  // the reader of whole files reports that
    if (!std::filesystem::is_regular_file(path, unreadable)) return std::nullopt;
    InputFile file(path);
    if (!file.bytes_left()) return std::nullopt;
    return PetscReader(file, values).read_some_rows(choose);
}

}  // namespace krylite::io
