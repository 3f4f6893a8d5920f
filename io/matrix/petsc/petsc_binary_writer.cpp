#include <array>
#include <bit>
#include <limits>

#include "io/matrix/petsc/petsc_binary.hpp"
#include "io/matrix/petsc/petsc_classes.hpp"

namespace krylite::io {
namespace {

template <class Number>
void append_big_endian(std::string& bytes, Number number) {
    const auto little = std::bit_cast<std::array<char, sizeof(Number)>>(number);
    for (std::size_t k = little.size(); k-- > 0;) bytes += little[k];
}

class PetscWriter {
public:
    PetscWriter(Packer& out, bool wide_integers) : out_(out), wide_integers_(wide_integers) {}

    template <class T>
    void write(const Dense<T>& a) {
        if (a.columns == 1) {
            header({petsc::vector_class, a.rows});
        } else {
            header({petsc::matrix_class, a.rows, a.columns, petsc::dense_marker});
        }
        write_each(a.value.size(), [&](std::size_t k) { return a.value[k % a.columns * a.rows + k / a.columns]; });
    }

    template <class T>
    void write(const Csr<T>& a) {
        header({petsc::matrix_class, a.rows, a.columns, a.nonzeros()});
        write_each(a.rows, [&](std::size_t row) { return a.row_start[row + 1] - a.row_start[row]; });
        write_each(a.column.size(), [&](std::size_t k) { return a.column[k]; });
        write_each(a.value.size(), [&](std::size_t k) { return a.value[k]; });
    }

private:
    void header(const std::vector<std::int64_t>& numbers) {
        write_each(numbers.size(), [&](std::size_t k) { return numbers[k]; });
    }

    /// Writes get(0) to get(count - 1), which are all integers or all values.
    template <class Get>
    void write_each(std::size_t count, Get get) {
        using Number = decltype(get(0));
        out_.write_items(count, [&](std::string& bytes, std::size_t begin, std::size_t end) {
            for (std::size_t k = begin; k < end; ++k) {
                if constexpr (!std::is_integral_v<Number>) {
                    append_big_endian(bytes, std::real(get(k)));
                    if (is_std_complex<Number>) append_big_endian(bytes, std::imag(get(k)));
                } else if (wide_integers_) {
                    append_big_endian(bytes, static_cast<std::int64_t>(get(k)));
                } else {
                    append_big_endian(bytes, static_cast<std::int32_t>(get(k)));
                }
            }
        });
    }

    Packer& out_;
    bool wide_integers_;
};

}  // namespace

void write_petsc_binary(Packer& out, const AnyDense& vectors) {
    std::visit([&](const auto& dense) { PetscWriter(out, false).write(dense); }, vectors);
}

void write_petsc_binary(Packer& out, const AnyCsr& matrix, const AnyDense* rhs) {
    const Offset nonzeros = std::visit([](const auto& a) { return a.nonzeros(); }, matrix);
    PetscWriter writer(out, nonzeros > std::numeric_limits<std::int32_t>::max());
    std::visit([&](const auto& a) { writer.write(a); }, matrix);
    if (rhs != nullptr) std::visit([&](const auto& b) { writer.write(b); }, *rhs);
}

}  // namespace krylite::io
