#include "precond/two_sweeps.hpp"

#include "precond/factoring.hpp"
#include "sparse/cuthill_mckee.hpp"
#include "sparse/multicolor.hpp"
#include "sparse/permute.hpp"
#include "sparse/renumbering.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// outer[inner[k]], where an empty map is the identity.
Array<Index> compose(Device& device, const Array<Index>& outer, const Array<Index>& inner) {
    if (outer.empty() || inner.empty()) return outer.empty() ? inner : outer;
    const Index* second = outer.data();
    const Index* first = inner.data();
    return tabulate<Index>(device, inner.size(), [=] KRYLITE_FN(Offset k) { return second[first[k]]; });
}

template <class T>
struct TwoSweeps : Preconditioner<T> {
    using Preconditioner<T>::device;

    Sweep<T> lower, upper;
    // From the caller's rows to the lower sweep's slots, on to the upper sweep's, and back.
    Array<Index> slot_of_row, row_of_slot, lower_slot, upper_slot_of_row;
    Array<T> staged, halfway, result;

    TwoSweeps(Device& owner, const Pattern& ordered, const Array<Index>& order, const Array<Index>& column_order)
        : Preconditioner<T>(owner),
          lower(owner, ordered, Triangle::lower, schedule_of(owner, ordered, Triangle::lower)),
          upper(owner, ordered, Triangle::upper, upper_schedule_of(owner, ordered, lower.schedule)),
          lower_slot(compose(owner, lower.schedule.slot, upper.schedule.order)),
          halfway(owner.array<T>(lower_slot.size())) {
        const Array<Index> place = order.empty() ? order : inverse_of(owner, order);
        const bool is_same = column_order.data() == order.data();
        upper_slot_of_row = compose(owner, upper.schedule.slot, is_same ? place : inverse_of(owner, column_order));
        result = owner.array<T>(upper_slot_of_row.size());
        // With few levels, gathering x level by level would read all of it for each. It is dealt out once instead.
        // The CPU's sweep does not gather at all.
        if ((!is_gpu || lower.schedule.levels <= 128) && !place.empty()) {
            slot_of_row = compose(owner, lower.schedule.slot, place);
            staged = owner.array<T>(ordered.rows);
        } else {
            row_of_slot = compose(owner, order, lower.schedule.order);
        }
        owner.fill_bytes(halfway.data(), unsolved_byte, halfway.bytes());
        for (Schedule* kept : {&lower.schedule, &upper.schedule}) kept->slot = kept->level = {};
    }

    void set_values(const Pattern& ordered, const Factors<T>& factors, bool in_single = false) {
        lower.set_values(ordered, factors.off_diagonal.data(), nullptr, in_single);
        upper.set_values(ordered, factors.off_diagonal.data(), factors.inverse_pivot.data(), in_single);
    }

    /// Leaves the result in `out`, by the upper sweep's slots. On a GPU each sweep clears the flags of the other.
    void sweep(Input<T> x, T* out) {
        const T* in = x.data;
        if (!staged.empty()) {
            const Index* slot = slot_of_row.data();
            T* dealt = staged.data();
            for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) { dealt[slot[i.row]] = x[i]; });
            in = dealt;
        }
        T* middle = halfway.empty() ? out : halfway.data();
        lower.solve({in, row_of_slot.data(), middle, out});
        upper.solve({middle, lower_slot.data(), out, middle});
    }

    void apply(Input<T> x, Vectors<T> y) override {
        for (int c = 0; c < x.shape.columns; ++c) {
            const Gated alone(device, device.gate.of(c));
            sweep(x.slice(c, 1), result.empty() ? y.column(c) : result.data());
            if (!result.empty())
                gather<T>(device, upper_slot_of_row.data(), as_vectors(result.data(), x.shape.rows), y.slice(c, 1));
        }
    }

    void apply_and_dot(Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        if (result.empty() || x.shape.columns > 1) return Operator<T>::apply_and_dot(x, y, dots);
        sweep(x, result.data());
        gather_and_dot<T>(device, upper_slot_of_row.data(), as_vectors(result.data(), x.shape.rows), y, dots);
    }
};

template <class T>
struct OnPatternOfA : TwoSweeps<T> {
    Factorize<T> factorize;
    Array<Index> order;

    OnPatternOfA(Device& owner, const Pattern& ordered, const Array<Index>& rows, Factorize<T> how)
        : TwoSweeps<T>(owner, ordered, rows, rows), factorize(how), order(rows) {}

    /// Whether M^-1 D makes a vector of ones so much larger that rounding the factors would show in it.
    bool magnifies(const Array<T>& inverse_pivots) {
        const T* inverse = inverse_pivots.data();
        const auto rows = Index(inverse_pivots.size());
        const Array<T> trial = tabulate<T>(this->device, rows, [=] KRYLITE_FN(Index i) { return T(1) / inverse[i]; });
        T* z = trial.data();
        for (const Sweep<T>* part : {&this->lower, &this->upper}) part->solve({z, nullptr, z});
        return find_first(this->device, rows, [=] KRYLITE_FN(Index i) { return !(magnitude(z[i]) < 1e3); }).has_value();
    }

    void take_values(const Ingredients<T>& given, const DeviceCsr<T>& ordered) {
        const Factors<T> factors = factorize(given, {ordered, this->lower.schedule, order});
        // Beyond its caches, the CPU sweeps as fast as it can read.
        const bool rounds = !is_gpu && !is_single<T> && ordered.nonzeros() > 200'000 &&
                            !own_precision_option.is(given.options, "double");
        this->set_values(ordered, factors, rounds);
        if (!rounds) return;
        if (magnifies(factors.inverse_pivot)) return this->set_values(ordered, factors);
        given.notes.emplace_back("the preconditioner's factors are kept in single precision");
    }

    bool update_values(const Ingredients<T>& given) override {
        settle_ordering(given, "natural");
        take_values(given, order.empty() ? given.a : permute(given.device, given.a, order, order));
        return true;
    }
};

}  // namespace

Array<Index> order_named(Device& device, const Pattern& a, std::string_view ordering) {
    if (ordering == "multicolor") return multicolor_order(device, a);
    if (ordering == "rcm") return reverse_cuthill_mckee(device, a);
    if (ordering == "natural") return {};
    const std::vector<Index> order = minimum_degree_order(
        {device.download(a.row_start.data(), a.row_start.size()), device.download(a.column.data(), a.nonzeros())});
    return device.copy_of(order.data(), a.rows);
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_two_sweeps(const Ingredients<T>& given, Factorize<T> factorize) {
    Device& device = given.device;
    const Array<Index> order = order_named(device, given.a, settle_ordering(given, "natural"));
    const DeviceCsr<T> ordered = order.empty() ? given.a : permute(device, given.a, order, order);
    auto sweeps = std::make_unique<OnPatternOfA<T>>(device, ordered, order, factorize);
    sweeps->take_values(given, ordered);
    return sweeps;
}

template <class T>
std::unique_ptr<Preconditioner<T>> sweeps_with(Device& device, const Pattern& pattern, const Factors<T>& factors,
                                               const Array<Index>& rows, const Array<Index>& columns) {
    auto sweeps = std::make_unique<TwoSweeps<T>>(device, pattern, rows, columns);
    sweeps->set_values(pattern, factors);
    return sweeps;
}

#define INSTANTIATE(T)                                                                                  \
    template std::unique_ptr<Preconditioner<T>> make_two_sweeps(const Ingredients<T>&, Factorize<T>);   \
    template std::unique_ptr<Preconditioner<T>> sweeps_with(Device&, const Pattern&, const Factors<T>&, \
                                                            const Array<Index>&, const Array<Index>&);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
