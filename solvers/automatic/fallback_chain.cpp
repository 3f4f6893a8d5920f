#include "solvers/automatic/fallback_chain.hpp"

#include "core/error.hpp"
#include "solvers/stopping.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
FallbackChain<T>::FallbackChain(const Device& device, SystemMatrix<T>& system, Options options)
    : device_(device),
      system_(system),
      options_(std::move(options)),
      in_single_(!precision_option.is(options_, "double")) {}

template <class T>
void FallbackChain<T>::take_values() {
    const RowSizes& sizes = system_.sizes;
    const double mean_length = double(system_.global_nonzeros) / double(greater<Offset>(1, system_.global_rows));
    std::vector<Attempt> attempts =
        attempts_for({Index(lesser<Offset>(system_.global_rows, INT32_MAX)), system_.global_nonzeros,
                      has_hubs(sizes.longest_row, mean_length), is_gpu, bool(system_.off_diagonal),
                      sizes.has_zero_diagonal, sizes.diagonal_has_one_sign(), sizes.off_diagonal_weight,
                      on_any(device_.ranks, bool(system_.extras.modes.near_null.view)),
                      [&] { return system_.is_hermitian(device_); }},
                     options_);
    if (attempts != course_.attempts() || failure_) {
        course_ = Course(std::move(attempts));
        inner_solver_.reset();
        notes_.clear();
    }
    set_up(renewal());
}

template <class T>
Renewal FallbackChain<T>::renewal() const {
    if (renewal_option.is(options_, "keep")) return Renewal::keep;
    if (renewal_option.is(options_, "refresh")) return Renewal::refresh;
    const bool has_aged = latest_iterations_ > 1.3 * fresh_iterations_ + 2;
    return has_aged || renewal_option.is(options_, "rebuild") ? Renewal::rebuild : Renewal::refresh;
}

template <class T>
void FallbackChain<T>::record_solve(int iterations) {
    latest_iterations_ = iterations;
    if (fresh_iterations_ == 0) fresh_iterations_ = iterations;
}

template <class T>
void FallbackChain<T>::set_up(Renewal renewal) {
    // Until this has succeeded there is no inner solver, so no solve can run on one that is half updated.
    std::unique_ptr<InnerSolver<T>> inner_solver = std::move(inner_solver_);
    if (!inner_solver || renewal == Renewal::rebuild) fresh_iterations_ = latest_iterations_ = 0;
    if (!inner_solver) {
        const Options settled = Option::settle(options_, course_.choices());
        settings_ = {settled, method_named(settled.values().at("solver.method")),
                     preconditioner_named(settled.values().at("preconditioner.type"))};
        inner_solver = make_inner_solver<T>(device_, *settings_, in_single_);
    }
    failure_.reset();
    try {
        agree(device_.ranks, [&] {
            inner_solver->take(system_, renewal);
            inner_solver->prepare(columns_);
        });
        inner_solver_ = std::move(inner_solver);
    } catch (const Failure& failure) {
        inner_solver.reset();
        failure_ = failure;
        move_on({Setback::Kind::no_set_up, fmt::format("could not be set up ({})", failure.cause)});
    } catch (const OutOfMemory& error) {
        inner_solver.reset();
        if (!move_on({Setback::Kind::no_memory, fmt::format("did not fit ({})", error.what())})) throw;
    }
}

template <class T>
bool FallbackChain<T>::may_go_double() const {
    return in_single_ && !course_.is_short_of_memory() && precision_option.is(options_, "mixed");
}

template <class T>
bool FallbackChain<T>::move_on(const Setback& setback) {
    const bool is_smoothed = course_.choices().contains("preconditioner.aggregation") &&
                             settings_->options.values().at("preconditioner.aggregation") == "smoothed";
    const std::string tried = fmt::format("{} with {}{}", settings_->method.name, is_smoothed ? "smoothed " : "",
                                          settings_->preconditioner.name);
    if (may_go_double() && setback.kind != Setback::Kind::no_memory) {
        notes_.push_back(
            fmt::format("in single precision {} {}, so the solver went on in double", tried, setback.text));
        in_single_ = false;
    } else {
        if (!course_.move_on(setback)) return false;
        notes_.push_back(fmt::format("{} {}, so the solver {}", tried, setback.text,
                                     course_.has_gone_back() ? "went back to the best that it had tried" : "moved on"));
    }
    inner_solver_.reset();
    set_up(Renewal::rebuild);
    return true;
}

template <class T>
Vectors<T> FallbackChain<T>::prepare(int columns) {
    columns_ = columns;
    if (!inner_solver_ && !failure_) set_up(Renewal::rebuild);  // the last try ended in an error
    if (inner_solver_) return inner_solver_->prepare(columns);
    spare_ = device_.block<T>({system_.a.rows, columns});
    return spare_.view;
}

template <class T>
Options::Values FallbackChain<T>::choices() const {
    Options::Values chosen;
    if (inner_solver_)
        chosen = inner_solver_->storage.choices,
        chosen.insert(inner_solver_->choices.begin(), inner_solver_->choices.end());
    for (const auto& choice : course_.choices())
        chosen.emplace(choice.first, settings_->options.values().at(choice.first));
    return chosen;
}

template <class T>
std::vector<std::string> FallbackChain<T>::notes() const {
    std::vector<std::string> all = notes_;
    if (!inner_solver_) return all;
    for (const auto* more : {&inner_solver_->storage.notes, &inner_solver_->notes})
        all.insert(all.end(), more->begin(), more->end());
    return all;
}

#define INSTANTIATE(T) template class FallbackChain<T>;
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
