#include "problems/differences/differences.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/host_arrays.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"

namespace krylite::problems {

Differences::Differences(const Options& options)
    : grid_(grid_of(options)),
      diffusivity_(
          formula_of(options, keys::diffusivity.key, {1, grid_.dimensions, grid_.dimensions * grid_.dimensions})),
      velocity_(formula_of(options, keys::velocity.key, {grid_.dimensions})),
      reaction_(formula_of(options, keys::reaction.key)),
      source_(formula_of(options, keys::source.key)),
      exact_(formula_of(options, keys::exact.key)),
      upwind_(keys::convection.is(options, "upwind")) {
    if (diffusivity_.size() > grid_.dimensions)
        throw bad_input("a full tensor in {} needs {}: elements", diffusivity_.key(), keys::discretisation.key);
    for (int axis = 0; axis < 3; ++axis) {
        periodic_[axis] = keys::periodic.text(options).find(axis_names[axis]) != std::string::npos;
        if (!periodic_[axis] || grid_.cells[axis] > 2) continue;
        throw bad_input("{} needs at least 2 interior points along {}", keys::periodic.key, axis_names[axis]);
    }
    read_sides(options);
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
        first_[axis] = sides_[2 * axis].is_fixed() ? 1 : 0;
        count_[axis] = grid_.cells[axis] - first_[axis] + (periodic_[axis] || sides_[2 * axis + 1].is_fixed() ? 0 : 1);
    }
    stride_ = {1, count_[0], count_[0] * count_[1]};
}

void Differences::read_sides(const Options& options) {
    for (const Condition& condition : boundary_conditions(options, grid_.dimensions)) {
        std::vector<std::string_view> names;
        for (int side = 0; side < 2 * grid_.dimensions; ++side) {
            if (periodic_[side / 2]) continue;
            names.push_back(side_names[side]);
            if (condition.group == side_names[side] || condition.group == rest_of_boundary)
                sides_[side] = {condition.kind, condition.formula};
        }
        names.push_back(rest_of_boundary);
        if (std::ranges::count(names, condition.group) > 0) continue;
        throw bad_input("{}: the box has no side {}; name {}", condition.formula.key(), in_quotes(condition.group),
                        one_of(names));
    }
}

/// Calls visit(own copy of this, row - first, place) in parallel.
template <class Visit>
void Differences::for_each_row(std::int64_t first, std::int64_t last, Visit visit) const {
    parallel_ranges(last - first, [&](std::int64_t begin, std::int64_t end) {
        const Differences own = *this;
        Place place;
        for (int axis = 0; axis < 3; ++axis)
            place[axis] = first_[axis] + (first + begin) / stride_[axis] % count_[axis];
        for (std::int64_t i = begin; i < end; ++i) {
            visit(own, i, place);
            for (int axis = 0; axis < 3 && ++place[axis] == first_[axis] + count_[axis]; ++axis)
                place[axis] = first_[axis];
        }
    });
}

/// Calls visit(column - row, value), with the columns ascending.
template <class Visit>
void Differences::for_each_entry(const Place& place, const Stencil& stencil, Visit visit) const {
    const auto is_first = [&](int axis) { return place[axis] == first_[axis]; };
    const auto is_last = [&](int axis) { return place[axis] == first_[axis] + count_[axis] - 1; };
    const auto way_round = [&](int axis) { return (count_[axis] - 1) * stride_[axis]; };
    for (int axis = 2; axis >= 0; --axis) {
        if (periodic_[axis] && is_last(axis)) visit(-way_round(axis), stencil.neighbour[2 * axis + 1]);
        if (!is_first(axis)) visit(-stride_[axis], stencil.neighbour[2 * axis]);
    }
    visit(0, stencil.centre);
    for (int axis = 0; axis < 3; ++axis) {
        if (!is_last(axis)) visit(stride_[axis], stencil.neighbour[2 * axis + 1]);
        if (periodic_[axis] && is_first(axis)) visit(way_round(axis), stencil.neighbour[2 * axis]);
    }
}

Differences::Stencil Differences::stencil_at(const Place& place) const {
    double volume = 1;
    for (int axis = 0; axis < grid_.dimensions; ++axis) volume *= share(place, axis);
    const Point at = grid_.at(place);
    const double scale = volume * grid_.spacing[0] * grid_.spacing[0];
    Stencil stencil{.centre = scale * reaction_(at), .rhs = scale * source_(at)};
    for (int side = 0; side < 2 * grid_.dimensions; ++side) add_side(stencil, place, side, volume);
    return stencil;
}

/// What flows through one side of the point's cell.
void Differences::add_side(Stencil& stencil, const Place& place, int side, double volume) const {
    const int axis = side / 2;
    const int step = side % 2 == 0 ? -1 : 1;
    const double ratio = grid_.spacing[0] / grid_.spacing[axis];
    const double area = volume / share(place, axis) * ratio;
    const int part = diffusivity_.size() > 1 ? axis : 0;
    const Point at = grid_.at(place);
    const double outflow = step * velocity_(at, axis) * volume * grid_.spacing[0];
    const bool is_inside = share(place, axis) == 1;
    const std::int64_t next = place[axis] + step;

    if (!periodic_[axis] && (next < 0 || next > grid_.cells[axis])) {
        // The condition also gives the slope that convection needs.
        double factor = area * grid_.spacing[0];
        if (!upwind_ || outflow < 0) factor -= outflow * grid_.spacing[0] / diffusivity_.positive(at, part);
        stencil.centre += factor * sides_[side].a(at);
        stencil.rhs += factor * sides_[side].g(at);
        return;
    }
    // Both neighbours compute this point alike, so the matrix is exactly symmetric.
    Point between = at;
    between[axis] = grid_.coordinate(axis, (next < 0 ? grid_.cells[axis] - 1 : std::min(next, place[axis])) + 0.5);
    double factor = -diffusivity_.positive(between, part) * (area * ratio);
    if (upwind_ ? outflow < 0 : is_inside) factor += outflow * ratio * (upwind_ ? 1 : 0.5);
    stencil.neighbour[side] = factor;
    stencil.centre -= factor;
    if (sides_[side].is_fixed() && (next == 0 || next == grid_.cells[axis])) {
        between[axis] = grid_.coordinate(axis, next);
        stencil.rhs -= factor * sides_[side].formula(between);
    }
}

template <class Column>
RowBlock<Column> Differences::rows(std::int64_t first, std::int64_t last) const {
    if (first < 0 || first > last || last > unknowns())
        throw bad_input("the rows {} to {} are not among the grid's {}", first, last, unknowns());
    if constexpr (std::is_same_v<Column, Index>) check_index_limit(unknowns(), "unknowns");
    const std::size_t size = last - first;
    const double row_bytes = 16 + (2 * grid_.dimensions + 1) * (sizeof(Column) + sizeof(double));
    require_memory(size * row_bytes, "the finite-difference matrix");

    RowBlock<Column> block{large_array<Offset>(size + 1), {}, {}, {}};
    for_each_row(first, last, [&](const Differences&, std::int64_t i, const Place& place) {
        for_each_entry(place, {}, [&](std::int64_t, double) { ++block.row_start[i + 1]; });
    });
    std::partial_sum(block.row_start.begin(), block.row_start.end(), block.row_start.begin());
    block.value = large_array<double>(block.row_start.back());
    block.column = large_array<Column>(block.row_start.back());
    block.rhs = large_array<double>(size);

    // With constant coefficients, the points that are clear of the sides share one stencil.
    const auto is_clear = [&](const Place& place) {
        for (int axis = 0; axis < grid_.dimensions; ++axis) {
            if (place[axis] < 2 || place[axis] > grid_.cells[axis] - 2) return false;
        }
        return true;
    };
    const Place inner{2, grid_.dimensions > 1 ? 2 : 0, grid_.dimensions > 2 ? 2 : 0};
    const bool repeats = is_clear(inner) && !diffusivity_.varies() && !velocity_.varies() && !reaction_.varies();
    const Stencil common = repeats ? stencil_at(inner) : Stencil{};
    for_each_row(first, last, [&](const Differences& own, std::int64_t i, const Place& place) {
        const bool is_common = repeats && is_clear(place);
        const Stencil stencil = is_common ? common : own.stencil_at(place);
        block.rhs[i] = is_common ? grid_.spacing[0] * grid_.spacing[0] * own.source_(grid_.at(place)) : stencil.rhs;
        Offset k = block.row_start[i];
        for_each_entry(place, stencil, [&](std::int64_t distance, double value) {
            block.column[k] = static_cast<Column>(first + i + distance);
            block.value[k++] = value;
        });
    });
    return block;
}

template RowBlock<Index> Differences::rows(std::int64_t, std::int64_t) const;
template RowBlock<std::int64_t> Differences::rows(std::int64_t, std::int64_t) const;

FileContents Differences::system() const {
    RowBlock<Index> all = rows<Index>(0, unknowns());
    const auto size = static_cast<Index>(unknowns());
    return {AnyCsr(Csr<double>{size, size, std::move(all.row_start), std::move(all.column), std::move(all.value)}),
            Dense<double>{size, 1, std::move(all.rhs)}};
}

double Differences::mesh_width() const {
    return *std::max_element(grid_.spacing.begin(), grid_.spacing.begin() + grid_.dimensions);
}

double Differences::value_at(const Place& place, std::span<const double> x) const {
    std::int64_t row = 0;
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
        const std::int64_t i = periodic_[axis] ? place[axis] % count_[axis] : place[axis] - first_[axis];
        if (i < 0 || i == count_[axis]) return sides_[2 * axis + (i < 0 ? 0 : 1)].formula(grid_.at(place));
        row += i * stride_[axis];
    }
    return x[row];
}

Errors Differences::errors(std::span<const double> x) const {
    const bool floats = reaction_.is_zero() && std::ranges::all_of(sides_, [](const Side& side) {
                            return side.kind == Condition::Kind::flux;
                        });
    return sum_errors(grid_.point_count(), floats, [&](std::int64_t begin, std::int64_t end, ErrorSums& sums) {
        const Differences own = *this;
        for (std::int64_t point = begin; point < end; ++point) {
            const Place place = grid_.place_of(point);
            double weight = 1;
            for (int axis = 0; axis < grid_.dimensions; ++axis)
                weight *= grid_.spacing[axis] * (place[axis] == 0 || place[axis] == grid_.cells[axis] ? 0.5 : 1);
            const double error = own.value_at(place, x) - own.exact_(grid_.at(place));
            sums.integrate(weight, error);
            sums.sample(error);
        }
    });
}

SolutionFields Differences::fields(std::span<const double> x) const {
    std::vector<Field> at_points{{"u"}};
    if (exact_.size() > 0) at_points.push_back({"exact"});
    for (std::int64_t point = 0; point < grid_.point_count(); ++point) {
        const Place place = grid_.place_of(point);
        at_points[0].value.push_back(value_at(place, x));
        if (exact_.size() > 0) at_points[1].value.push_back(exact_(grid_.at(place)));
    }
    return {&grid_, std::move(at_points)};
}

}  // namespace krylite::problems
