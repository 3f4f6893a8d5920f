// A few steps of a Krylov method, with a preconditioner of its own, as an approximate inverse.
//
// All its steps are queued, and those after its own stop flag is set do nothing. So it never waits for the host, and
// can be recorded within the steps of the method outside.
#include "core/algorithms.hpp"
#include "solvers/krylov/preconditioned_method.hpp"
#include "solvers/krylov/stepper.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option inner_method_option{
    .key = method_option.key,
    .default_value = "auto",
    .words = method_option.words,
    .help =
        "The method of krylov; auto is cg or fcg where the matrix and the preconditioner allow, and otherwise fgmres"};
constexpr Option rtol_option{.key = "rtol",
                             .kind = Option::Kind::real,
                             .default_value = "0.01",
                             .high = 1,
                             .help = "krylov stops when its residual has fallen by this factor"};
constexpr Option limit_option{.key = "max_iterations",
                              .kind = Option::Kind::integer,
                              .default_value = "10",
                              .low = 1,
                              .high = 1000,
                              .help = "Or after this many steps; GMRES does not restart within them"};
constexpr Option child_option{.key = "preconditioner",
                              .kind = Option::Kind::part,
                              .default_value = "",
                              .help = "The preconditioner of krylov; its type is jacobi by default"};

/// Beyond this, the steps that do nothing would cost a GPU more than to ask it now and then whether they are needed.
constexpr int most_queued_blindly = 32;

struct Scale {
    double in, out;
};

template <class T>
struct KrylovPreconditioner : Preconditioner<T> {
    std::shared_ptr<Operator<T>> a;
    std::unique_ptr<Preconditioner<T>> m;
    std::optional<PreconditionedMethod<T>> solver;
    MethodSettings settings{};
    double rtol = 0;
    Array<Scale> scales;

    void reserve(const Device& device, int columns) override {
        if (scales.size() == columns) return;
        solver->reserve(device, columns, settings);
        // A column that the method outside has finished is never started, so it must count as stopped from the first.
        const std::vector<Progress> stopped(columns, Progress{.stop = out_of_steps});
        device.copy(solver->progress.data(), stopped.data(), columns);
        scales = device.zeros<Scale>(columns);
    }

    /// Methods expect a residual of norm 1.
    void start(const Device& device, Input<T> x) {
        Progress* progress = solver->progress.data();
        Scale* scale = scales.data();
        const Progress fresh{.step_limit = settings.steps, .goal = rtol};
        device.sum_entries(
            x.shape, scale, [=] KRYLITE_FN(const Scale&, Entry i) { return squared(x[i]); },
            [=] KRYLITE_FN(int column, double norm_squared) {
                const double norm = std::sqrt(norm_squared);
                scale[column] = {norm > 0 ? 1 / norm : 0, norm};
                progress[column] = fresh;
                if (norm == 0) progress[column].halt(goal_reached);
            });
        const Vectors<T> r = solver->r.view;
        device.for_each_entry(x.shape, scale,
                              [=] KRYLITE_FN(const Scale& s, Entry i) { r[i] = T(s.in * Wide<T>(x[i])); });
        solver->method->start(device);
    }

    [[nodiscard]] bool has_finished(const Device& device, int steps) const {
        if (is_gpu && (settings.steps <= most_queued_blindly || steps % Progress::round != 0)) return false;
        const std::vector<Progress> seen = device.download(solver->progress.data(), solver->progress.size());
        return std::ranges::count(seen, int(running), &Progress::stop) == 0;
    }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        start(device, x);
        const Device masked = device.with_stop_mask(stop_mask_of(solver->progress));
        for (int steps = 0; steps < settings.steps && !has_finished(device, steps); ++steps)
            solver->method->step(masked);
        const Input<T> e = solver->solution(device, solver->r.view);
        device.for_each_entry(y.shape, scales.data(),
                              [=] KRYLITE_FN(const Scale& s, Entry i) { y[i] = T(s.out * Wide<T>(e[i])); });
    }
};

template <class T>
MethodType method_for(const SetupContext<T>& given, const PreconditionerTraits& m) {
    if (const auto named = inner_method_option.choice<MethodType>(given.options)) return *named;
    if (!given.matrix.looks_definite() || m.definite == Definite::never) return MethodType::fgmres;
    return m.varies || m.reduces_smooth_error ? MethodType::fcg : MethodType::cg;
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_krylov(const SetupContext<T>& given) {
    given.require_flexible("krylov");
    const Scope child = given.options.child(child_option.key);
    const MethodType method = method_for(given, traits_of(child, PreconditionerType::jacobi));
    given.choose(inner_method_option, inner_method_option.word_for(method));

    auto made = std::make_unique<KrylovPreconditioner<T>>();
    const Surroundings within{given.device, child, demands_of(kind_of(method)), given.log};
    set_up<T>(made->m, {within, given.matrix, given.data}, PreconditionerType::jacobi);
    made->a = given.matrix.product;
    made->rtol = rtol_option.real(given.options);
    const Offset rows = greater<Offset>(1, given.matrix.global_rows());
    made->settings.global_rows = rows;
    made->settings.steps = int(lesser<Offset>(limit_option.integer(given.options), rows));
    made->solver.emplace(given.device, kind_of(method), *made->a, *made->m, given.matrix.a.rows, false);
    made->reserve(given.device, 1);
    return made;
}

void adjust_traits(const Scope& options, PreconditionerTraits& traits) {
    const PreconditionerTraits child = traits_of(options.child(child_option.key), PreconditionerType::jacobi);
    traits.include(child);
    traits.reduces_smooth_error = child.reduces_smooth_error;
    if (limit_option.integer(options) > most_queued_blindly) traits.pacing = Pacing::unrecorded;
}

}  // namespace

PreconditionerKind krylov_preconditioner() {
    return {.options = {inner_method_option, rtol_option, limit_option, child_option},
            .make = [](const auto& given) { return make_krylov(given); },
            .traits = {.definite = Definite::if_matrix_is,
                       .varies = true,
                       .pacing = Pacing::one_by_one,
                       .borrows_matrix = true},
            .adjust_traits = adjust_traits};
}

}  // namespace krylite::KRYLITE_DEVICE
