#include "precond/multigrid/coarsening.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct SumOverGroups : Operator<T> {
    Pattern groups;

    explicit SumOverGroups(Pattern members) : groups(std::move(members)) {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const PatternView members = groups.pattern();
        for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) {
            constexpr int batch = is_gpu ? 8 : 1;  // loads that are in flight together
            T sum = 0;
            for (Offset first = members.begin(i.row), end = members.end(i.row); first < end; first += batch) {
                Index row[batch];
                KRYLITE_UNROLL(batch)
                for (int b = 0; b < batch; ++b) row[b] = load(members.column + lesser(first + b, end - 1));
                KRYLITE_UNROLL(batch)
                for (int b = 0; b < batch; ++b) sum += Real<T>(first + b < end) * load(x.column(i.column) + row[b]);
            }
            y[i] = sum;
        });
    }
};

template <class T>
struct SpreadOverGroups : Operator<T> {
    Array<Index> of_row;

    explicit SpreadOverGroups(Array<Index> groups) : of_row(std::move(groups)) {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override { apply_and_add(device, T(1), x, T(0), {}, y); }
    void apply_and_add(const Device& device, T alpha, Input<T> x, T beta, Input<T> w, Vectors<T> y) override {
        const Index* group = of_row.data();
        for_each_entry(device, y.shape, [=] KRYLITE_FN(Entry i) {
            const T kept = beta == T(0) ? T(0) : beta * w[i];
            y[i] = group[i.row] == no_group ? kept : kept + alpha * x[{group[i.row], i.column}];
        });
    }
};

#define KIND(name) name##_coarsening,
constexpr std::array kinds{KRYLITE_COARSENINGS(KIND)};

}  // namespace

template <class T>
void Coarsening<T>::transfer_by(const Groups& groups) {
    restriction = std::make_unique<SumOverGroups<T>>(groups.members);
    prolongation = std::make_unique<SpreadOverGroups<T>>(groups.of_row);
}

CoarseningKind kind_of(CoarseningType type) { return kinds[std::size_t(type)](); }

#define INSTANTIATE(T) template void Coarsening<T>::transfer_by(const Groups&);
KRYLITE_FOR_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
