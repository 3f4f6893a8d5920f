#include "io/matrix/triangle.hpp"

#include "core/error.hpp"
#include "io/matrix/matrix_forms.hpp"

namespace krylite::io {
namespace {

constexpr Index largest_block = 64;
/// Larger blocks count only if all their entries are stored, or the lines of a grid would pass for them.
constexpr Index largest_sparse_block = 8;

/// Where there are non-zeros outside the blocks on the diagonal.
struct Sides {
    bool above = false;
    bool below = false;
};

struct Triangle {
    Index block_size = 1;
    bool is_upper = false;
};

template <class T>
Sides sides_of(const Csr<T>& a, Offset first_row, Index block_size) {
    Sides sides;
    for (Index row = 0; row < a.rows && !(sides.above && sides.below); ++row) {
        const Offset block_start = (first_row + row) / block_size * block_size;
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; ++k) {
            if (a.value[k] == T(0)) continue;
            sides.above |= a.column[k] >= block_start + block_size;
            sides.below |= a.column[k] < block_start;
        }
    }
    return sides;
}

/// The block sizes, from the smallest up, at which only one side has non-zeros.
std::vector<Triangle> one_sided_shapes(Offset size, const std::function<Sides(Index)>& sides_at) {
    std::vector<Triangle> shapes;
    for (Index block_size = 1; block_size <= largest_block; ++block_size) {
        if (size % block_size != 0) continue;
        const Sides sides = sides_at(block_size);
        if (!sides.above && !sides.below) break;
        if (sides.above != sides.below) shapes.push_back({block_size, sides.above});
    }
    return shapes;
}

/// To the rounding of single precision, since the two halves of a block may have been summed apart.
template <class T>
bool is_symmetric_block(const std::vector<T>& block, Index size, Symmetry symmetry) {
    const auto at = [&](Index i, Index j) { return block[i * size + j]; };
    for (Index i = 0; i < size; ++i) {
        for (Index j = 0; j < i; ++j) {
            const double scale = std::abs(at(i, j)) + std::sqrt(std::abs(at(i, i))) * std::sqrt(std::abs(at(j, j)));
            if (std::abs(at(i, j) - mirrored(at(j, i), symmetry)) > 1e-6 * scale) return false;
        }
    }
    return true;
}

template <class T>
bool has_symmetric_blocks(const Csr<T>& a, Index size, Symmetry symmetry) {
    std::vector<T> block(static_cast<std::size_t>(size) * size);
    for (Index start = 0; start < a.rows; start += size) {
        std::ranges::fill(block, T(0));
        Index stored = 0;
        for (Index i = 0; i < size; ++i) {
            for (Offset k = a.row_start[start + i]; k < a.row_start[start + i + 1]; ++k) {
                const Index j = a.column[k] - start;
                if (j < 0 || j >= size) continue;
                block[i * size + j] = a.value[k];
                ++stored;
            }
        }
        if (size > largest_sparse_block && stored != 0 && stored != size * size) return false;
        if (!is_symmetric_block(block, size, symmetry)) return false;
    }
    return true;
}

template <class T>
std::optional<Triangle> find_triangle(const Csr<T>& a, std::optional<Symmetry> symmetry) {
    for (const Triangle shape : one_sided_shapes(a.rows, [&](Index size) { return sides_of(a, 0, size); })) {
        if (has_symmetric_blocks(a, shape.block_size, symmetry.value_or(Symmetry::symmetric))) return shape;
        if (!symmetry && has_symmetric_blocks(a, shape.block_size, Symmetry::hermitian)) return shape;
    }
    return std::nullopt;
}

template <class T>
AnyCsr mirror(Csr<T> a, std::optional<Symmetry> symmetry, std::string_view file) {
    if (a.rows != a.columns) {
        throw bad_input("{}: problem.mirror needs a square matrix, not {} x {}", file, a.rows, a.columns);
    }
    std::string above;
    std::string below;
    bool complex_on_diagonal = false;
    bool complex_off_diagonal = false;
    for_each_entry(a, [&](Index row, Index column, T value) {
        (row == column ? complex_on_diagonal : complex_off_diagonal) |= std::imag(value) != 0;
        std::string& first = row < column ? above : below;
        if (row != column && value != T(0) && first.empty()) first = fmt::format("A({},{})", row + 1, column + 1);
    });
    if (complex_on_diagonal) symmetry = symmetry.value_or(Symmetry::symmetric);
    const std::optional<Triangle> shape = find_triangle(a, symmetry);
    if (!shape && !above.empty() && !below.empty()) {
        throw bad_input(
            "{}: problem.mirror is for a matrix with one triangle stored, but both triangles hold entries: {} and {}",
            file, above, below);
    }
    if (!symmetry && complex_off_diagonal) {
        throw bad_input(
            "{}: this complex triangle can be completed in two ways; set problem.mirror to symmetric or hermitian",
            file);
    }
    require_memory(assembly_bytes<T>(a.rows, static_cast<double>(a.nonzeros()), Symmetry::symmetric),
                   "mirroring the matrix");
    Triplets<T> triangle;
    triangle.reserve(a.value.size());
    for_each_entry(a, [&](Index row, Index column, T value) {
        // The other half of a block on the diagonal would count twice.
        const bool is_repeat = shape && value != T(0) && (shape->is_upper ? column < row : column > row);
        if (!is_repeat) triangle.add(row, column, value);
    });
    const Index size = a.rows;
    a = {};
    return assemble(size, size, std::move(triangle), symmetry.value_or(Symmetry::symmetric));
}

}  // namespace

void refuse_lone_triangle(const AnyCsr& matrix, std::string_view file) {
    const auto shape = std::visit([](const auto& a) { return find_triangle(a, std::nullopt); }, matrix);
    if (!shape) return;
    throw bad_input(
        "{}: only the {} triangle has entries{}, as when half of a symmetric matrix is exported; set "
        "problem.mirror=true to complete it, or problem.mirror=false to solve it as it stands",
        file, shape->is_upper ? "upper" : "lower",
        shape->block_size > 1 ? fmt::format(", in blocks of {}", shape->block_size) : "");
}

bool may_be_triangle(const AnyCsr& rows, Offset first_row, Offset size, const std::function<bool(bool)>& on_any_rank) {
    const auto sides_at = [&](Index block_size) {
        const Sides own = std::visit([&](const auto& a) { return sides_of(a, first_row, block_size); }, rows);
        return Sides{on_any_rank(own.above), on_any_rank(own.below)};
    };
    return !one_sided_shapes(size, sides_at).empty();
}

AnyCsr mirror_triangle(AnyCsr triangle, std::optional<Symmetry> symmetry, std::string_view file) {
    return std::visit([&](auto& a) { return mirror(std::move(a), symmetry, file); }, triangle);
}

}  // namespace krylite::io
