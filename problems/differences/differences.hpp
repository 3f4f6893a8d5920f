#pragma once

#include "problems/box.hpp"
#include "problems/discretisation.hpp"
#include "problems/equation.hpp"

namespace krylite::problems {

/// Consecutive rows of a system. The columns have their global numbers, and ascend within a row.
template <class Column>
struct RowBlock {
    std::vector<Offset> row_start;
    std::vector<Column> column;
    std::vector<double> value;
    std::vector<double> rhs;
};

/// -div(K grad u) + v . grad u + c u = f on a box. The unknowns are the grid points that no side fixes, x fastest.
/// A row is the equation times the square of the spacing along x, halved for each side on which its point lies.
class Differences final : public Discretisation {
public:
    explicit Differences(const Options& options);

    [[nodiscard]] std::int64_t unknowns() const { return stride_[2] * count_[2]; }
    /// The rows from `first` up to `last`, at the cost of those alone. `Column` is `Index` or `std::int64_t`.
    template <class Column>
    [[nodiscard]] RowBlock<Column> rows(std::int64_t first, std::int64_t last) const;

    [[nodiscard]] FileContents system() const override;
    [[nodiscard]] double mesh_width() const override;
    [[nodiscard]] Errors errors(std::span<const double> x) const override;
    [[nodiscard]] SolutionFields fields(std::span<const double> x) const override;

private:
    using Place = Grid::Place;

    /// What a side does not fix, it gives as n . K grad u + a u = g.
    struct Side {
        Condition::Kind kind = Condition::Kind::flux;
        Formula formula;

        [[nodiscard]] bool is_fixed() const { return kind == Condition::Kind::value; }
        [[nodiscard]] double a(const Point& at) const { return kind == Condition::Kind::robin ? formula(at) : 0; }
        [[nodiscard]] double g(const Point& at) const { return formula(at, kind == Condition::Kind::robin ? 1 : 0); }
    };

    /// The factors of a point and of its neighbours, which are numbered as the sides are.
    struct Stencil {
        double centre = 0;
        std::array<double, 6> neighbour{};
        double rhs = 0;
    };

    void read_sides(const Options& options);
    /// The share of a whole cell's width that belongs to the point.
    [[nodiscard]] double share(const Place& place, int axis) const {
        return !periodic_[axis] && (place[axis] == 0 || place[axis] == grid_.cells[axis]) ? 0.5 : 1;
    }
    template <class Visit>
    void for_each_row(std::int64_t first, std::int64_t last, Visit visit) const;
    template <class Visit>
    void for_each_entry(const Place& place, const Stencil& stencil, Visit visit) const;
    [[nodiscard]] Stencil stencil_at(const Place& place) const;
    void add_side(Stencil& stencil, const Place& place, int side, double volume) const;
    [[nodiscard]] double value_at(const Place& place, std::span<const double> x) const;

    Grid grid_;
    std::array<bool, 3> periodic_{};
    std::array<Side, 6> sides_;
    Place first_{}, count_{1, 1, 1}, stride_{};  ///< of the unknowns along each axis
    Formula diffusivity_, velocity_, reaction_, source_, exact_;
    bool upwind_;
};

}  // namespace krylite::problems
