#include "solvers/corrector.hpp"

#include "core/algorithms.hpp"
#include "solvers/right_preconditioned.hpp"
#include "solvers/stepper.hpp"
#include "sparse/storage.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
struct KrylovCorrector : Corrector<T> {
    Device& device;
    const Recipe& recipe;
    Index rows;
    Stored<T> a;
    std::unique_ptr<Preconditioner<T>> m;
    std::unique_ptr<RightPreconditioned<T>> a_m;
    Block<T> r, e;
    std::unique_ptr<Method<T>> method;
    std::unique_ptr<Stepper> stepper;

    KrylovCorrector(Device& owner, const DeviceCsr<T>& matrix, double largest_entry, const Recipe& given)
        : device(owner), recipe(given), rows(matrix.rows) {
        a = store(device, matrix, recipe.options, this->storage);
        m = recipe.preconditioner.make.for_scalar<T>()({device, matrix, *a, largest_entry, recipe.method.needs_symmetry, [] { return true; }, recipe.options, this->notes});
        if (recipe.method.on_the_right) a_m = std::make_unique<RightPreconditioned<T>>(*a, *m, rows);
    }

    Vectors<T> prepare(int columns) override {
        if (stepper && r.view.shape.columns == columns) return r.view;
        stepper.reset();
        method.reset();
        r = e = {};
        r = device.block<T>({rows, columns});
        e = device.block<T>({rows, columns});
        Operator<T>& matrix = a_m ? static_cast<Operator<T>&>(*a_m) : *a;
        matrix.reserve(columns);
        m->reserve(columns);
        const Array<Progress> progress = device.zeros<Progress>(columns);
        method = recipe.method.make.for_scalar<T>()({matrix, *m, e.view, r.view, progress.data(), recipe.options});
        stepper = std::make_unique<Stepper>(device, progress, [this] { method->step(); });
        return r.view;
    }

    void correct(Vectors<T> x, std::span<Run> runs, const Watcher& watcher) override {
        // The method works on a residual of about 1, so its inner products stay in range whatever the units of b.
        PerColumn<double> scale{};
        PerColumn<double> unscale{};
        for (std::size_t c = 0; c < runs.size(); ++c) {
            runs[c].step_limit = lesser(runs[c].step_limit, method->cycle_length());
            if (runs[c].step_limit == 0) continue;
            scale.value[c] = normalizer(runs[c].norm);
            unscale.value[c] = 1 / scale.value[c];
        }
        const Vectors<T> residual = r.view;
        for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) { residual[i] = scale[i.column] * residual[i]; });

        method->start();
        stepper->run(runs, scale, watcher);
        method->finish();

        const Input<T> correction = a_m ? a_m->recover(e.view, r.view) : e.view;
        for_each_entry(device, x.shape, [=] KRYLITE_FN(Entry i) {
            if (unscale[i.column] > 0) x[i] += unscale[i.column] * correction[i];
        });
    }
};

}  // namespace

template <class T>
std::unique_ptr<Corrector<T>> make_corrector(Device& device, const DeviceCsr<T>& a, const RowSizes& sizes,
                                             const Recipe& recipe) {
    return std::make_unique<KrylovCorrector<T>>(device, a, sizes.largest, recipe);
}

#define INSTANTIATE(T) \
    template std::unique_ptr<Corrector<T>> make_corrector(Device&, const DeviceCsr<T>&, const RowSizes&, const Recipe&);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
