#include "precond/factorization/two_sweeps.hpp"

#include "precond/factorization/factoring.hpp"
#include "sparse/algebra/permute.hpp"
#include "sparse/ordering/cuthill_mckee.hpp"
#include "sparse/ordering/multicolor.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct TwoSweeps : Preconditioner<T> {
    std::unique_ptr<Sweeps<T>> sweeps;

    TwoSweeps(const Device& device, const Pattern& ordered, const Array<Index>& rows, const Array<Index>& columns)
        : sweeps(make_sweeps<T>(device, ordered, Triangles::both, rows, columns)) {}

    void set_values(const Device& device, const Pattern& ordered, const Factors<T>& factors) {
        sweeps->set_values(device, ordered, factors.off_diagonal.data(), factors.inverse_pivot.data());
    }
    void apply(const Device& device, Input<T> x, Vectors<T> y) override { sweeps->apply(device, x, y); }
    void apply_and_dot(const Device& device, Input<T> x, Vectors<T> y, const DotRequest<T>& dots) override {
        sweeps->apply_and_dot(device, x, y, dots);
    }
};

template <class T>
struct OnPatternOfA : TwoSweeps<T> {
    Factorize<T> factorize;
    Array<Index> order;

    OnPatternOfA(const Device& device, const Pattern& ordered, const Array<Index>& rows, Factorize<T> how)
        : TwoSweeps<T>(device, ordered, rows, rows), factorize(how), order(rows) {}

    void take_values(const SetupContext<T>& given, const DeviceCsr<T>& ordered) {
        const Factors<T> factors = factorize(given, {ordered, this->sweeps->schedule(), order, given.matrix});
        if (own_precision_option.choice<OwnPrecision>(given.options) == OwnPrecision::in_double)
            return this->set_values(given.device, ordered, factors);
        if (this->sweeps->set_rounded_values(given.device, ordered, factors.off_diagonal.data(),
                                             factors.inverse_pivot.data()))
            given.note("the preconditioner's factors are kept in single precision");
    }

    bool update_values(const SetupContext<T>& given) override {
        settle_ordering(given, Ordering::natural);
        take_values(given, order.empty() ? given.matrix.a : permute(given.device, given.matrix.a, order, order));
        return true;
    }
};

}  // namespace

Ordering settle_ordering(const Surroundings& around, Ordering if_auto) {
    const Ordering ordering = ordering_option.choice<Ordering>(around.options).value_or(if_auto);
    const std::string word(ordering_option.word_for(ordering));
    around.choose(ordering_option, word);
    if (ordering != Ordering::natural) around.note("the preconditioner takes the rows in " + word + " order");
    return ordering;
}

Array<Index> order_of(const Device& device, const Pattern& a, Ordering ordering) {
    if (ordering == Ordering::multicolor) return multicolor_order(device, a);
    if (ordering == Ordering::rcm) return reverse_cuthill_mckee(device, a);
    if (ordering == Ordering::natural) return {};
    const std::vector<Index> order = minimum_degree_order(
        {device.download(a.row_start.data(), a.row_start.size()), device.download(a.column.data(), a.nonzeros())});
    return device.copy_of(order.data(), a.rows);
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_two_sweeps(const SetupContext<T>& given, Factorize<T> factorize) {
    const Device& device = given.device;
    const Array<Index> order = order_of(device, given.matrix.a, settle_ordering(given, Ordering::natural));
    const DeviceCsr<T> ordered = order.empty() ? given.matrix.a : permute(device, given.matrix.a, order, order);
    auto sweeps = std::make_unique<OnPatternOfA<T>>(device, ordered, order, factorize);
    sweeps->take_values(given, ordered);
    return sweeps;
}

template <class T>
std::unique_ptr<Preconditioner<T>> sweeps_with(const Device& device, const Pattern& pattern, const Factors<T>& factors,
                                               const Array<Index>& rows, const Array<Index>& columns) {
    auto sweeps = std::make_unique<TwoSweeps<T>>(device, pattern, rows, columns);
    sweeps->set_values(device, pattern, factors);
    return sweeps;
}

KRYLITE_INSTANTIATE(make_two_sweeps)
KRYLITE_INSTANTIATE(sweeps_with)

}  // namespace krylite::KRYLITE_DEVICE
