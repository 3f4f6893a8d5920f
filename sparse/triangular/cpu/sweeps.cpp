// The CPU keeps the rows in their order, so one sweep works in the place of the other.
#include "sparse/triangular/sweeps.hpp"

#include <deque>

#include "sparse/ordering/renumbering.hpp"
#include "sparse/triangular/cpu/sweep.hpp"

namespace krylite::on_cpu {

namespace {

template <class T>
class SweepsInPlace final : public Sweeps<T> {
public:
    SweepsInPlace(const Device& device, const Pattern& source, Triangles triangles, Array<Index> rows,
                  const Array<Index>& columns)
        : row_order_(std::move(rows)),
          column_place_(inverse_of(device, columns)),
          inner_(device.array<T>(greater(row_order_.size(), columns.size()))) {
        for (const bool is_lower : {true, false}) {
            if (triangles == (is_lower ? Triangles::upper : Triangles::lower)) continue;
            const Turns turns{source.pattern(), is_lower};
            Part& part = parts_.emplace_back(Part{is_lower, schedule_of(device, turns), {}});
            part.sweep = sweep_by_entries<T>(device, turns);
            if (!part.sweep) part.sweep = sweep_by_pieces<T>(device, turns, part.schedule);
        }
    }

    void set_values(const Device& device, const Pattern& source, const T* values, const T* inverse_diagonal) override {
        take(device, source, values, inverse_diagonal, false);
    }

    // Beyond its caches, the CPU sweeps as fast as it can read.
    bool set_rounded_values(const Device& device, const Pattern& source, const T* values,
                            const T* inverse_diagonal) override {
        const bool rounds = !is_single<T> && source.nonzeros() > least_for_threads;
        take(device, source, values, inverse_diagonal, rounds);
        if (!rounds || !magnifies(device)) return rounds;
        take(device, source, values, inverse_diagonal, false);
        return false;
    }

    [[nodiscard]] const Schedule& schedule() const override { return parts_.front().schedule; }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        for (int c = 0; c < x.shape.columns; ++c) {
            if (device.stop_mask.closed(c)) continue;
            const Device of_column = device.with_stop_mask(device.stop_mask.of(c));
            const Vectors<T> out = column_place_.empty() ? y.slice(c, 1) : as_vectors(inner_.data(), x.shape.rows);
            if (!row_order_.empty()) gather<T>(of_column, row_order_.data(), x.slice(c, 1), out);
            solve(row_order_.empty() ? x.column(c) : out.data, out.data);
            if (!column_place_.empty()) gather<T>(of_column, column_place_.data(), out, y.slice(c, 1));
        }
    }

private:
    struct Part {
        bool is_lower;
        Schedule schedule;
        std::unique_ptr<Sweep<T>> sweep;
    };

    [[nodiscard]] const T* scale_of(const Part& part) const {
        return &part == &parts_.back() ? scale_.data() : nullptr;
    }

    void take(const Device& device, const Pattern& source, const T* values, const T* inverse_diagonal, bool in_single) {
        scale_ = inverse_diagonal != nullptr ? device.copy_of(inverse_diagonal, source.rows) : Array<T>{};
        for (const Part& part : parts_)
            part.sweep->set_values(device, {source.pattern(), part.is_lower}, values, scale_of(part), in_single);
    }

    void solve(const T* b, T* x) const {
        for (const Part& part : parts_) part.sweep->solve(scale_of(part), std::exchange(b, x), x);
    }

    /// Whether the solution for the diagonal as b is so much larger than one that rounding would show in it.
    bool magnifies(const Device& device) {
        const T* inverse = scale_.data();
        const auto rows = Index(scale_.size());
        const Array<T> trial = tabulate<T>(device, rows, [=](Index i) { return T(1) / inverse[i]; });
        T* z = trial.data();
        solve(z, z);
        return find_first(device, rows, [=](Index i) { return !(magnitude(z[i]) < 1e3); }).has_value();
    }

    std::deque<Part> parts_;  // it never moves the schedules
    Array<Index> row_order_, column_place_;
    Array<T> inner_, scale_;
};

}  // namespace

template <class T>
std::unique_ptr<Sweeps<T>> make_sweeps(const Device& device, const Pattern& source, Triangles triangles,
                                       const Array<Index>& rows, const Array<Index>& columns) {
    return std::make_unique<SweepsInPlace<T>>(device, source, triangles, rows, columns);
}

KRYLITE_INSTANTIATE(make_sweeps)

}  // namespace krylite::on_cpu
