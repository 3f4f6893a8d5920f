// A Krylov method is its recurrence and no more. The driver owns stopping, restarts, history and diagnosis.
#pragma once

#include <climits>
#include <memory>

#include "krylite/result.hpp"
#include "solvers/krylov/method_types.hpp"
#include "solvers/krylov/progress.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

/// A x = r, for one or more columns. The method may overwrite r.
template <class T>
struct System {
    Operator<T>& a;
    Operator<T>& m;  ///< the preconditioner
    Vectors<T> x, r;
    Progress* progress;
};

/// A method reads them only while it is made.
struct MethodSettings {
    Offset global_rows = 0;          ///< on all ranks
    std::optional<Scope> options{};  ///< absent for a method that never restarts
    int steps = 0;                   ///< the most that such a method takes
};

/// These members only queue work. `step` is recorded once and replayed, so all that changes must be on the device.
/// They and their helpers are public, because nvcc allows device lambdas nowhere else.
template <class T>
class Method {
public:
    Method() = default;
    Method(const Method&) = delete;
    Method& operator=(const Method&) = delete;
    virtual ~Method() = default;

    /// Begins a run from x = 0.
    virtual void start(const Device& device) = 0;
    /// One iteration, which ends with `Progress::record`.
    virtual void step(const Device& device) = 0;
    /// Brings x up to date. It may be called after any step, and more than once.
    virtual void finish(const Device& /*device*/) {}
    /// The most steps in one run.
    [[nodiscard]] virtual int cycle_length() const { return INT_MAX; }
    /// Of M A, from the first run on the first column. This one waits for the device.
    [[nodiscard]] virtual std::optional<Spectrum> spectrum(const Device& /*device*/) const { return std::nullopt; }
};

/// What methods derive from: their vectors, their `Scalars` for each column, and loops that see those.
template <class T, class Scalars>
class Recurrence : public Method<T> {
public:
    Recurrence(const Device& device, const System<T>& given)
        : system(given), scalars(device.zeros<Scalars>(given.r.shape.columns)) {}

    Vectors<T> new_vector(const Device& device) { return work_.emplace_back(device.block<T>(system.r.shape)).view; }

    /// body(scalars, entry). Scalars that have `factors()` are seen as those.
    template <class Body>
    void for_each(const Device& device, Body body) {
        device.for_each_entry(system.r.shape, scalars.data(), body);
    }
    /// Sums body(scalars, entry), then calls finish(scalars, progress, sums).
    template <class Body, class Finish>
    void sum(const Device& device, Body body, Finish finish) {
        device.sum_entries(system.r.shape, scalars.data(), body, with_scalars(finish));
    }
    /// action(scalars, progress), once for each column.
    template <class Action>
    void update_scalars(const Device& device, Action action) {
        device.for_each(system.r.shape.columns, with_scalars(action));
    }
    /// Where an operator is to leave its inner products.
    Members<Dots<T>> into(Dots<T> Scalars::* member) const { return {&(scalars.data()->*member), sizeof(Scalars)}; }

    template <class Action>
    struct WithScalars {
        Scalars* scalars;
        Progress* progress;
        Action action;

        template <class... Sums>
        KRYLITE_ON_DEVICE void operator()(int column, const Sums&... sums) const {
            action(scalars[column], progress[column], sums...);
        }
    };
    template <class Action>
    WithScalars<Action> with_scalars(Action action) const {
        return {scalars.data(), system.progress, action};
    }

    System<T> system;
    Array<Scalars> scalars;

private:
    std::vector<Block<T>> work_;
};

template <class T>
using MakeMethod = std::unique_ptr<Method<T>> (*)(const Device&, const System<T>&, const MethodSettings&);

template <template <class> class Concrete>
constexpr auto method_maker = []<class T>(const Device& device, const System<T>& system,
                                          const MethodSettings& settings) -> std::unique_ptr<Method<T>> {
    return std::make_unique<Concrete<T>>(device, system, settings);
};

struct MethodKind {
    std::string_view title;
    /// The method is handed A M as its matrix, and M is applied to its x afterwards.
    bool on_the_right = false;
    bool needs_symmetry = false;
    /// Its error falls at every step even while its residual grows, so an unfinished run's last iterate is its best.
    bool minimizes_error = false;
    bool is_flexible = false;  ///< it copes with a preconditioner that varies
    bool resumes = false;      ///< it heeds `Beginning::resume`
    OptionTable options{};
    ForEachScalar<MakeMethod> make;
    std::string_view way_to_strengthen = "solver.method=gmres";  ///< for a failure's advice
};

#define KRYLITE_DECLARE(name) MethodKind name##_method();
KRYLITE_METHODS(KRYLITE_DECLARE)
#undef KRYLITE_DECLARE

MethodKind kind_of(MethodType type);
/// The keys of all kinds, relative to the solver's scope.
OptionTable method_option_table();

}  // namespace krylite::KRYLITE_DEVICE
