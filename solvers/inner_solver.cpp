#include "solvers/inner_solver.hpp"

#include "core/algorithms.hpp"
#include "core/error.hpp"
#include "core/failure.hpp"
#include "solvers/krylov/right_preconditioned.hpp"
#include "sparse/formats/storage.hpp"
#include "sparse/working_copy.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// In single precision the method's residual parts from the true one, so a run gains no more than this before the
/// residual is recomputed. A method that keeps its direction loses little by that, and can afford it more often.
constexpr double trusted_fall_if_resumed = 0.1, trusted_fall_if_restarted = 1e-5;

constexpr double widest_single_range = 1e12;

/// T is the caller's type, and W the one in which matrix, preconditioner and method work.
template <class T, class W>
struct KrylovInnerSolver : InnerSolver<T> {
    Device device;
    const InnerSettings& settings;
    Index rows = 0;
    Offset global_rows = 0;
    OffDiagonalBlock<W> off_diagonal;
    double matrix_scale = 1;
    std::shared_ptr<StoredMatrix<W>> stored;
    std::shared_ptr<Operator<W>> a;
    Pacing pacing = Pacing::in_rounds;
    std::unique_ptr<Preconditioner<W>> m;
    std::unique_ptr<RightPreconditioned<W>> a_m;
    Block<T> true_r;
    Block<W> r, e;
    std::unique_ptr<Method<W>> method;
    Array<Progress> progress;
    std::unique_ptr<Stepper> stepper;
    Block<W> recovered;  ///< for the iterate within a run
    PerColumn<double> scale{};

    KrylovInnerSolver(const Device& owner, const InnerSettings& given) : device(owner), settings(given) {}

    DeviceCsr<W> matrix_of(const SystemMatrix<T>& system) {
        const RowSizes& sizes = system.sizes;
        if (is_single<W> && sizes.largest > widest_single_range * sizes.smallest) {
            throw Failure{Status::rounding_limit,
                          fmt::format("the rows differ in size by {:.0e}, which is too much for single precision",
                                      sizes.largest / sizes.smallest),
                          "Try precision=double."};
        }
        const WorkingCopy<W> copy = working_copy<W>(device, system.a, system.off_diagonal, sizes.largest);
        off_diagonal = copy.off_diagonal, matrix_scale = copy.scale;
        return copy.a;
    }

    void renew_preconditioner(SystemMatrix<T>& system, const DeviceCsr<W>& matrix, Renewal renewal) {
        if (m && renewal == Renewal::keep && !settings.preconditioner.borrows_matrix) return;
        this->notes.clear();
        this->choices.clear();
        const MethodKind& kind = settings.method;
        if (off_diagonal) system.is_hermitian(device);  // it takes all ranks, and later only some may ask
        const std::function<bool()> is_symmetric = [&] { return system.is_hermitian(device); };
        const std::function<void()> checkpoint = system.checkpoint != nullptr ? *system.checkpoint : [] {};
        const SetupContext<W> given{device,
                                    matrix,
                                    off_diagonal,
                                    *a,
                                    system.sizes.largest * matrix_scale,
                                    kind.needs_symmetry,
                                    kind.is_flexible    ? Latitude::any
                                    : kind.on_the_right ? Latitude::none
                                                        : Latitude::rounding,
                                    system.extras.modes,
                                    system.extras.preconditioner,
                                    is_symmetric,
                                    checkpoint,
                                    settings.options,
                                    this->notes,
                                    this->choices};
        if (m && renewal != Renewal::rebuild && m->update_values(given)) return;
        m.reset();
        m = settings.preconditioner.make.for_scalar<W>()(given);
    }

    void take(SystemMatrix<T>& system, Renewal renewal) override {
        stepper.reset();
        method.reset();
        a_m.reset();
        rows = system.a.rows;
        global_rows = system.global_rows;
        const DeviceCsr<W> matrix = matrix_of(system);
        a.reset();
        if constexpr (!is_single<W>) a = system.free_operator;
        pacing = a || off_diagonal ? Pacing::unrecorded : settings.preconditioner.pacing;
        if (!a && !(stored && stored->update_values(device, matrix))) {
            stored.reset();
            stored = store(device, matrix, settings.options, this->storage);
        }
        if (!a) a = with_off_diagonal<W>(device, stored, off_diagonal);
        renew_preconditioner(system, matrix, renewal);
        if (m->varies() && !settings.method.is_flexible)
            throw bad_input("this preconditioner needs solver.method fcg or fgmres");
        if (settings.method.on_the_right) a_m = std::make_unique<RightPreconditioned<W>>(device, *a, *m, rows);
    }

    Vectors<T> prepare(int columns) override {
        if (stepper && r.view.shape.columns == columns) return true_r.view;
        stepper.reset();
        method.reset();
        for (Block<W>* vector : {&r, &e}) *vector = device.block<W>({rows, columns});
        if constexpr (is_single<W>) {
            true_r = device.block<T>({rows, columns});
        } else {
            true_r = r;
        }
        Operator<W>& matrix = a_m ? static_cast<Operator<W>&>(*a_m) : *a;
        matrix.reserve(device, columns);
        m->reserve(device, columns);
        progress = device.zeros<Progress>(columns);
        method = settings.method.make.for_scalar<W>()(
            device, {matrix, *m, e.view, r.view, progress.data(), settings.options, global_rows});
        stepper =
            std::make_unique<Stepper>(device, progress, [this](const Device& masked) { method->step(masked); }, pacing);
        return true_r.view;
    }

    /// sum = x + e, in the caller's units. It may overwrite `spare`.
    void add_correction(Input<T> x, PerColumn<double> back, Vectors<W> spare, Vectors<T> sum) {
        method->finish(device);
        const Input<W> correction = a_m ? a_m->recover(device, e.view, spare) : e.view;
        for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) {
            sum[i] = back[i.column] > 0 ? x[i] + back[i.column] * T(correction[i]) : x[i];
        });
    }

    void correct(Vectors<T> x, std::span<Run> runs, const Watcher& watcher, Vectors<T> iterate) override {
        PerColumn<double> into{};
        PerColumn<double> back{};
        for (std::size_t c = 0; c < runs.size(); ++c) {
            Run& run = runs[c];
            run.step_limit = lesser(run.step_limit, method->cycle_length());
            if (run.step_limit == 0) continue;
            if (is_single<W>)
                run.trusted_fall = settings.method.resumes ? trusted_fall_if_resumed : trusted_fall_if_restarted;
            // In exact arithmetic `rows` steps are enough, so a run that takes far more has lost its way.
            if (is_single<W>) run.step_limit = int(lesser<Offset>(run.step_limit, 2 * global_rows + 50));
            // The method works on a residual of about 1, so its inner products stay in range whatever the units of b.
            const bool resumes =
                run.beginning == Beginning::resume && settings.method.resumes && run.norm * scale.value[c] > 1e-10;
            if (!resumes) scale.value[c] = normalizer(run.norm);
            if (!resumes && run.beginning == Beginning::resume) run.beginning = Beginning::restart;
            into.value[c] = scale.value[c];
            back.value[c] = matrix_scale / scale.value[c];
        }
        const Input<T> residual = true_r.view;
        const Vectors<W> scaled = r.view;
        for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) { scaled[i] = W(into[i.column] * residual[i]); });

        stepper->reset(runs, into);
        method->start(device);
        if (iterate) {
            if (recovered.view.shape.columns != x.shape.columns || !recovered.view)
                recovered = device.block<W>(x.shape);
            Stepper(
                device, progress, [this](const Device& masked) { method->step(masked); }, Pacing::unrecorded)
                .run(runs, into, [&](int column, double norm) {
                    add_correction(x, back, recovered.view, iterate);
                    return watcher(column, norm);
                });
        } else {
            stepper->run(runs, into, watcher);
        }
        add_correction(x, back, r.view, x);
    }

    [[nodiscard]] std::optional<Spectrum> spectrum() const override {
        std::optional<Spectrum> found = method ? method->spectrum(device) : std::nullopt;
        if (!found) return found;
        // Without a preconditioner the user means A itself, not the multiple of it that the method saw.
        double factor = a_m ? a_m->left_out : 1;
        if (settings.preconditioner.name == "none") factor /= matrix_scale * magnitude(m->as_diagonal()->uniform);
        found->smallest_eigenvalue *= factor;
        found->largest_eigenvalue *= factor;
        return found;
    }
};

}  // namespace

template <class T>
std::unique_ptr<InnerSolver<T>> make_inner_solver(const Device& device, const InnerSettings& settings, bool in_single) {
    if (in_single) return std::make_unique<KrylovInnerSolver<T, Narrow<T>>>(device, settings);
    return std::make_unique<KrylovInnerSolver<T, T>>(device, settings);
}

#define INSTANTIATE(T) \
    template std::unique_ptr<InnerSolver<T>> make_inner_solver<T>(const Device&, const InnerSettings&, bool);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
