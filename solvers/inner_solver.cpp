#include "solvers/inner_solver.hpp"

#include "core/algorithms.hpp"
#include "core/error.hpp"
#include "core/failure.hpp"
#include "solvers/automatic/plans.hpp"
#include "solvers/krylov/preconditioned_method.hpp"
#include "sparse/algebra/permute.hpp"
#include "sparse/distributed/distributed.hpp"
#include "sparse/formats/storage.hpp"
#include "sparse/working_copy.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// In single precision the method's residual parts from the true one, so a run gains no more than this before the
/// residual is recomputed. A method that keeps its direction loses little by that, and can afford it more often.
constexpr double trusted_fall_if_resumed = 0.1, trusted_fall_if_restarted = 1e-5;

/// T is the caller's type, and W the one in which matrix, preconditioner and method work.
template <class T, class W>
struct KrylovInnerSolver : InnerSolver<T> {
    Device device;
    const InnerSettings& settings;
    Index rows = 0;
    Offset global_rows = 0;
    double matrix_scale = 1;
    Array<Index> order, place;  ///< inner row k is the caller's order[k]; both are empty if they are numbered alike
    std::shared_ptr<StoredMatrix<W>> stored;
    std::shared_ptr<Operator<W>> a;
    std::unique_ptr<Preconditioner<W>> m;
    std::optional<PreconditionedMethod<W>> solver;
    Pacing pacing = Pacing::in_rounds;
    std::unique_ptr<Stepper> stepper;
    Block<T> true_r;
    Block<W> recovered;  ///< for the iterate within a run
    PerColumn<double> scale{};

    KrylovInnerSolver(const Device& owner, const InnerSettings& given) : device(owner), settings(given) {}

    SystemMatrix<W> in_working_precision(const SystemMatrix<T>& matrix) {
        const double range = matrix.sizes.largest / matrix.sizes.smallest;
        if (is_single<W> && range > widest_range_in_single) {
            throw Failure{
                Status::rounding_limit,
                fmt::format("the rows differ in size by {:.0e}, which is too much for single precision", range),
                "Try precision=double."};
        }
        WorkingCopy<W> copy = working_copy<W>(device, matrix);
        matrix_scale = copy.scale;
        return std::move(copy.matrix);
    }

    /// Lays the matrix out for products, and renumbers it if that pays. The preconditioner then gains by that too.
    void store_matrix(SystemMatrix<W>& matrix) {
        if (stored && !order.empty()) matrix.a = permute(device, matrix.a, order, order);
        if (stored && stored->update_values(device, matrix.a)) return;
        stored.reset();
        if (!order.empty()) {
            StorageReport unheard;
            stored = store_as_numbered(device, matrix.a, settings.options, unheard);
        } else if (matrix.off_diagonal || settings.preconditioner.needs_callers_numbering) {
            stored = store(device, matrix.a, settings.options, this->storage);
        } else {
            const auto node_size = [&] {
                const int named = settings.preconditioner.named_node_size;
                return named > 0 ? named : matrix.node_size(device);
            };
            // A GPU searches a mesh front by front for longer than one solve takes.
            const bool is_hasty = is_gpu && !many_solves_option.flag(settings.options);
            Renumbered<W> laid_out = store_renumbered(device, matrix.a, settings.options, this->storage,
                                                      is_hasty ? Renumbering::clusters : Renumbering::rcm, node_size);
            stored = std::move(laid_out.stored);
            matrix.a = laid_out.a;
            order = laid_out.order;
            place = inverse_of(device, order);
        }
    }

    void renew_preconditioner(const SystemMatrix<W>& matrix, const UserData<T>& data, Renewal renewal) {
        if (m && renewal == Renewal::keep && !settings.preconditioner.borrows_matrix) return;
        SetupLog& log = this->log;
        if (renewal == Renewal::rebuild) {
            m.reset();
            log.choices.clear();
            log.parts.clear();
        }
        log.notes.clear();
        const Surroundings around{device, preconditioner_scope(settings.options), demands_of(settings.method), log};
        set_up<W>(m, {around, matrix, order.empty() ? data : data.of_rows(device, order)},
                  settings.preconditioner_type);
    }

    void take(const SystemMatrix<T>& given, const UserData<T>& data, Renewal renewal) override {
        stepper.reset();
        solver.reset();
        a.reset();
        rows = given.a.rows;
        global_rows = given.global_rows();
        SystemMatrix<W> matrix = in_working_precision(given);
        if (!matrix.is_matrix_free) {
            store_matrix(matrix);
            matrix.callers_row = order;
            if (!order.empty()) matrix.sizes = row_sizes_of(device, matrix.a);
            matrix.product = with_off_diagonal<W>(device, stored, matrix.off_diagonal);
        }
        a = matrix.product;
        pacing = matrix.is_matrix_free || matrix.off_diagonal ? Pacing::unrecorded : settings.preconditioner.pacing;
        renew_preconditioner(matrix, data, renewal);
        solver.emplace(device, settings.method, *a, *m, rows, true);
    }

    Vectors<T> prepare(int columns) override {
        if (stepper && true_r.view.shape.columns == columns) return true_r.view;
        stepper.reset();
        true_r = {};
        solver->reserve(device, columns, {.global_rows = global_rows, .options = solver_scope(settings.options)});
        if constexpr (!is_single<W>) {
            if (order.empty()) true_r = solver->r;
        }
        if (!true_r.view) true_r = device.block<T>({rows, columns});
        stepper = make_stepper(pacing);
        return true_r.view;
    }

    std::unique_ptr<Stepper> make_stepper(Pacing how) {
        const auto step = [this](const Device& masked) { solver->method->step(masked); };
        return std::make_unique<Stepper>(device, solver->progress, step, how);
    }

    /// sum = x + e, in the caller's units and numbering. It may overwrite `spare`.
    void add_correction(Input<T> x, PerColumn<double> back, Vectors<W> spare, Vectors<T> sum) {
        const Input<W> e = solver->solution(device, spare);
        const Index* from = place.empty() ? nullptr : place.data();
        for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) {
            const W correction = from != nullptr ? e[{from[i.row], i.column}] : e[i];
            sum[i] = back[i.column] > 0 ? x[i] + back[i.column] * T(correction) : x[i];
        });
    }

    /// Fits a run to the method and the precision. Returns the factor that brings its residual to about 1, so that the
    /// method's inner products stay in range whatever the units of b.
    double fit(Run& run, double scale_before) const {
        const MethodKind& method = settings.method;
        run.step_limit = lesser(run.step_limit, solver->method->cycle_length());
        if (is_single<W>) {
            run.trusted_fall = method.resumes ? trusted_fall_if_resumed : trusted_fall_if_restarted;
            // In exact arithmetic `rows` steps are enough, so a run that takes far more has lost its way.
            run.step_limit = int(lesser<Offset>(run.step_limit, 2 * global_rows + 50));
        }
        if (run.beginning != Beginning::resume) return normalizer(run.norm);
        // The direction that it keeps is in the old scale.
        if (method.resumes && run.norm * scale_before > 1e-10) return scale_before;
        run.beginning = Beginning::restart;
        return normalizer(run.norm);
    }

    void correct(Vectors<T> x, std::span<Run> runs, const Watcher& watcher, Vectors<T> iterate) override {
        PerColumn<double> into{};
        PerColumn<double> back{};
        for (std::size_t c = 0; c < runs.size(); ++c) {
            if (runs[c].step_limit == 0) continue;
            scale.value[c] = fit(runs[c], scale.value[c]);
            into.value[c] = scale.value[c];
            back.value[c] = matrix_scale / scale.value[c];
        }
        const Input<T> residual = true_r.view;
        const Vectors<W> r = solver->r.view;
        const Index* from = order.empty() ? nullptr : order.data();
        for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) {
            r[i] = W(into[i.column] * (from != nullptr ? residual[{from[i.row], i.column}] : residual[i]));
        });

        stepper->reset(runs, into);
        solver->method->start(device);
        if (iterate) {
            if (!recovered.view || recovered.view.shape.columns != x.shape.columns)
                recovered = device.block<W>(x.shape);
            make_stepper(Pacing::unrecorded)->run(runs, into, [&](int column, double norm) {
                add_correction(x, back, recovered.view, iterate);
                return watcher(column, norm);
            });
        } else {
            stepper->run(runs, into, watcher);
        }
        add_correction(x, back, r, x);
    }

    [[nodiscard]] std::optional<Spectrum> spectrum() const override {
        std::optional<Spectrum> found = stepper ? solver->method->spectrum(device) : std::nullopt;
        if (!found) return found;
        double factor = solver->left_out();
        // Without a preconditioner the user means A itself, not the multiple of it that the method saw.
        if (settings.preconditioner_type == PreconditionerType::none)
            factor /= matrix_scale * magnitude(m->as_diagonal()->uniform);
        found->smallest_eigenvalue *= factor;
        found->largest_eigenvalue *= factor;
        return found;
    }
};

}  // namespace

template <class T>
std::unique_ptr<InnerSolver<T>> make_inner_solver(const Device& device, const InnerSettings& settings) {
    if (settings.in_single) return std::make_unique<KrylovInnerSolver<T, Narrow<T>>>(device, settings);
    return std::make_unique<KrylovInnerSolver<T, T>>(device, settings);
}

KRYLITE_INSTANTIATE_DOUBLE(make_inner_solver)

}  // namespace krylite::KRYLITE_DEVICE
