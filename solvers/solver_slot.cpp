#include "solvers/solver_slot.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
void SolverSlot<T>::replace(InnerSettings settings) {
    inner_.reset();
    failure_.reset();
    settings_ = std::move(settings);
}

template <class T>
Renewal SolverSlot<T>::renewal() const {
    if (!inner_) return Renewal::rebuild;
    const bool has_aged = latest_iterations_ > 1.3 * fresh_iterations_ + 2;
    return renewal_option.choice<Renewal>(settings_->options).value_or(has_aged ? Renewal::rebuild : Renewal::refresh);
}

template <class T>
void SolverSlot<T>::record_solve(int iterations) {
    latest_iterations_ = iterations;
    if (fresh_iterations_ == 0) fresh_iterations_ = iterations;
}

template <class T>
void SolverSlot<T>::set_up(const std::function<void()>& checkpoint) {
    const Renewal how = renewal();
    if (how == Renewal::rebuild) {
        fresh_iterations_ = 0;
        latest_iterations_ = 0;
    }
    // Until this has succeeded the slot is empty, so no solve can run on an inner solver that is half updated.
    std::unique_ptr<InnerSolver<T>> inner = inner_ ? std::move(inner_) : make_inner_solver<T>(device_, *settings_);
    failure_.reset();
    inner->log.checkpoint = checkpoint;
    try {
        agree(device_.ranks, [&] {
            inner->take(system_.matrix, system_.data, how);
            inner->prepare(columns_);
        });
        inner_ = std::move(inner);
    } catch (const Failure& failure) {
        failure_ = failure;
    }
}

template <class T>
Vectors<T> SolverSlot<T>::prepare(int columns) {
    columns_ = columns;
    if (inner_) return inner_->prepare(columns);
    spare_ = device_.block<T>({system_.matrix.a.rows, columns});
    return spare_.view;
}

KRYLITE_INSTANTIATE_DOUBLE_CLASS(SolverSlot)

}  // namespace krylite::KRYLITE_DEVICE
