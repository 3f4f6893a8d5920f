#include "sparse/system_matrix.hpp"

#include "sparse/distributed/distributed.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// Of the size of two rows, by which their entries may differ in a matrix that counts as Hermitian.
constexpr double hermitian_tolerance = 1e-12;

template <class T>
Offset count_nonzeros(const Device& device, const SystemMatrix<T>& matrix) {
    return Offset(allreduce(device.ranks, double(matrix.a.nonzeros() + matrix.off_diagonal.entries.nonzeros())));
}

struct Skew {
    double differences, entries;
};

/// By a sample of the rows.
template <class T>
Skew skew_of(const Device& device, const MatrixView<T> a) {
    const Index count = lesser(a.rows, 1024);
    return device.sum<Skew>(count, [=] KRYLITE_FN(Index sample) {
        const Index i = sampled_row(sample, count, a.rows);
        const double size = absolute_sum(a, i);
        Skew skew{};
        for (Offset k = a.begin(i); k < lesser(a.end(i), a.begin(i) + 256) && size > 0; ++k) {
            const Index j = a.column[k];
            const T mirror = conjugate(a.at(j, i));
            if (j == i || (mirror == T(0) && absolute_sum(a, j) == magnitude(a.at(j, j)))) continue;
            skew.differences += magnitude(a.value[k] - mirror) / size;
            skew.entries += (magnitude(a.value[k]) + magnitude(mirror)) / size;
        }
        return skew;
    });
}

std::function<bool()> remembered(std::function<bool()> test) {
    return [test = std::move(test), known = std::make_shared<std::optional<bool>>()] {
        if (!*known) *known = test();
        return **known;
    };
}

}  // namespace

template <class T>
int SystemMatrix<T>::node_size(const Device& device) const {
    if (known_node_size > 0) return known_node_size;
    const int own = block_size_of(device, a);
    const auto largest = int(allreduce(device.ranks, own, Ranks::Merge::largest));
    return on_any(device.ranks, own != largest && a.rows > 0) ? 1 : largest;
}

template <class T>
bool SystemMatrix<T>::is_coupled_flow(const Device& device) const {
    if (is_hermitian() || node_size(device) == 1) return false;
    const Skew skew = allreduce(device.ranks, skew_of(device, a.view()));
    return skew.differences > 0.3 * skew.entries;
}

template <class T>
SystemMatrix<T> system_matrix_of(const Device& device, const DeviceCsr<T>& rows,
                                 const std::shared_ptr<const Halo>& halo) {
    SystemMatrix<T> matrix{.a = rows, .sizes = row_sizes_of(device, rows)};
    if (halo) {
        matrix.a = columns_of(device, rows, 0, rows.rows);
        matrix.off_diagonal = {halo, columns_of(device, rows, rows.rows, rows.columns - rows.rows)};
        matrix.global_nonzeros = count_nonzeros(device, matrix);
    }
    matrix.is_hermitian = remembered([device, matrix] {
        return !find_asymmetry(device, matrix.a, matrix.off_diagonal, matrix.sizes, hermitian_tolerance);
    });
    // The test takes all ranks, and later only some of them may ask.
    if (halo) matrix.is_hermitian();
    return matrix;
}

template <class T>
SystemMatrix<T> derived_from(const Device& device, const SystemMatrix<T>& parent, DeviceCsr<T> a,
                             OffDiagonalBlock<T> off_diagonal) {
    SystemMatrix<T> matrix{
        .a = std::move(a), .off_diagonal = std::move(off_diagonal), .is_hermitian = parent.is_hermitian};
    matrix.sizes = row_sizes_of(device, matrix.a);
    matrix.global_nonzeros = count_nonzeros(device, matrix);
    return matrix;
}

template <class T>
SystemMatrix<T> diagonal_block_of(const Device& device, const SystemMatrix<T>& parent, DeviceCsr<T> a) {
    SystemMatrix<T> block = derived_from(device, parent, std::move(a));
    block.is_hermitian = remembered([device, block] {
        return block.is_hermitian() || !find_asymmetry(device, block.a, block.sizes, hermitian_tolerance);
    });
    return block;
}

KRYLITE_INSTANTIATE(diagonal_block_of)
KRYLITE_INSTANTIATE_CLASS(SystemMatrix)
KRYLITE_INSTANTIATE(derived_from)
KRYLITE_INSTANTIATE_DOUBLE(system_matrix_of)

}  // namespace krylite::KRYLITE_DEVICE
