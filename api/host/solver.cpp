#include "api/backend.hpp"
#include "core/error.hpp"

namespace krylite {

std::string_view name_of(Status status) {
    switch (status) {
#define NAME(enumerator)     \
    case Status::enumerator: \
        return #enumerator
        NAME(converged);
        NAME(iteration_limit);
        NAME(time_limit);
        NAME(cancelled);
        NAME(stagnated);
        NAME(diverged);
        NAME(breakdown);
        NAME(rounding_limit);
        NAME(not_symmetric);
        NAME(not_definite);
        NAME(zero_pivot);
        NAME(empty_row);
        NAME(inconsistent);
    }
    return "unknown";
}

template <class T>
Solver<T>::Solver(const Matrix<T>& a, const Options& options, const Hints<T>& hints)
    : context_(a.context()), options_(options), backend_(a.backend().make_solver(options, hints)) {}

template <class T>
Solver<T>::Solver(const CsrView<T>& a, const Options& options, const Hints<T>& hints)
    : Solver(Matrix<T>(Context(options.get("device")), a), options, hints) {}

template <class T>
Solver<T>::Solver(Solver&&) noexcept = default;
template <class T>
Solver<T>& Solver<T>::operator=(Solver&&) noexcept = default;
template <class T>
Solver<T>::~Solver() = default;

template <class T>
Result Solver<T>::solve(std::span<const T> b, std::span<T> x) {
    return std::move(backend_->solve(b, x, 1, monitor_).front());
}

template <class T>
std::vector<Result> Solver<T>::solve(std::span<const T> b, std::span<T> x, int count) {
    if (count < 0) throw bad_input("the number of right-hand sides cannot be {}", count);
    return backend_->solve(b, x, count, monitor_);
}

template <class T>
void Solver<T>::update_values(std::span<const T> values) {
    backend_->update_values(values);
}

template <class T>
std::optional<Spectrum> Solver<T>::spectrum() const {
    return backend_->spectrum();
}

template <class T>
void Solver<T>::set_monitor(Monitor monitor) {
    monitor_ = std::move(monitor);
}

template <class T>
Options Solver<T>::config() const {
    Options resolved = options_;
    for (const auto& [key, value] : backend_->choices()) resolved.set(key, value);
    return resolved;
}

template <class T>
std::vector<std::string> Solver<T>::notes() const {
    return backend_->notes();
}

#define INSTANTIATE(T) template class Solver<T>;
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite
