#include "api/backend.hpp"
#include "api/device_choice.hpp"
#include "api/option_table.hpp"
#include "core/error.hpp"
#include "io/dump.hpp"
#include "solvers/automatic/plans.hpp"
#include "solvers/stopping.hpp"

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

std::string device_for_host_system(const Options& options, Offset nonzeros) {
    const std::string device = options.get("device");
    const bool gains = is_worth_a_gpu(double(nonzeros), Caller::library) || many_solves_option.flag(options);
    return device == "auto" && !gains ? "cpu" : device;
}

namespace {

constexpr std::string_view user_prefix = "user:";

template <class T>
std::vector<T> on_host(const Context& context, std::span<const T> values) {
    std::vector<T> copy(values.size());
    context.copy(copy.data(), values.data(), values.size_bytes());
    return copy;
}

/// `choice` is "user:NAME".
template <class T>
LinearOperator<T> registered_operator(const Hints<T>& hints, std::string_view key, const std::string& choice) {
    const Registry<T> registry = hints.registry != nullptr ? *hints.registry : Registry<T>{};
    const auto found = registry.operators.find(choice.substr(std::min(choice.size(), user_prefix.size())));
    if (found != registry.operators.end()) return found->second;
    std::string names;
    for (const auto& entry : registry.operators) names += fmt::format(" user:{}", entry.first);
    for (const auto& entry : registry.preconditioners) names += fmt::format(" user:{} (for a matrix)", entry.first);
    throw bad_input("{} is \"{}\", but the registry has{}", key, choice, names.empty() ? " nothing" : names);
}

}  // namespace

template <class T>
struct Solver<T>::State {
    Context context;
    Options options;
    std::optional<Matrix<T>> matrix;
    Index rows;
    PreconditionerFactory<T> make_preconditioner{};
    LinearOperator<T> preconditioner{};
    std::map<std::string, AnyDense> hints_to_dump{};
    Monitor monitor{};
    Observer<T> observer{};
    std::unique_ptr<detail::SolverBackend<T>> backend{};

    [[nodiscard]] LinearOperator<T> checked(LinearOperator<T> given) const {
        if (!given.apply) throw bad_input("preconditioner.type is user, but no preconditioner of your own was given");
        if (given.rows != rows)
            throw bad_input("sizes differ: the preconditioner has {} rows, and the system {}", given.rows, rows);
        return given;
    }

    /// Finds the caller's own preconditioner, if there is one, and makes the backend's options and hints name it.
    void adopt_preconditioner(Options& settled, Hints<T>& hints) {
        const auto if_auto = hints.preconditioner.apply ? PreconditionerType::user : PreconditionerType::none;
        if (type_option.choice<PreconditionerType>(preconditioner_scope(options)).value_or(if_auto) !=
            PreconditionerType::user)
            return;
        const std::string type = type_option.text(preconditioner_scope(options));
        if (!type.starts_with(user_prefix)) {
            preconditioner = checked(hints.preconditioner);
        } else if (const std::string name = type.substr(user_prefix.size());
                   matrix && hints.registry != nullptr && hints.registry->preconditioners.contains(name)) {
            make_preconditioner = hints.registry->preconditioners.at(name);
            preconditioner = checked(make_preconditioner(*matrix));
        } else {
            preconditioner = checked(registered_operator(hints, "preconditioner.type", type));
        }
        hints.preconditioner = preconditioner;
        hints.preconditioner.apply = [this](const T* x, T* y) { preconditioner.apply(x, y); };
        settled.set("preconditioner.type", "user");
        if (preconditioner.varies || !preconditioner.is_definite)
            settled = Option::settle(settled, {{"solver.method", preconditioner.varies ? "fgmres" : "gmres"}});
    }

    void keep_for_dump(const Hints<T>& hints) {
        if (!io::dump_option.is_set(options)) return;
        if (!hints.null_space.empty()) hints_to_dump["problem.null_space"] = vectors_of(hints.null_space);
        if (!hints.near_null_space.empty())
            hints_to_dump["problem.near_null_space"] = vectors_of(hints.near_null_space);
        for (const auto& [name, values] : hints.data)
            hints_to_dump[std::string(data_prefix) + name] =
                Dense<double>{Index(values.size()), 1, on_host(context, values)};
        if (hints.coordinates.empty()) return;
        const std::vector<double> by_node = on_host(context, hints.coordinates);
        Dense<double> table{rows / hints.dimensions, hints.dimensions, by_node};
        for (Index i = 0; i < rows; ++i) table.value[i % table.columns * table.rows + i / table.columns] = by_node[i];
        hints_to_dump["problem.coordinates"] = std::move(table);
    }

    [[nodiscard]] Dense<T> vectors_of(std::span<const T> values) const {
        return {rows, Index(values.size() / std::max(rows, 1)), on_host(context, values)};
    }

    /// Returns a sentence for the result's message. A dump that fails must not hide that result.
    std::string dump(std::span<const T> b, Dense<T> guess) const try {
        if (!matrix || context.backend().ranks() != nullptr)
            return " A system that is matrix-free or spread over ranks cannot be saved.";
        std::map<std::string, AnyDense> vectors = hints_to_dump;
        vectors["problem.rhs"] = vectors_of(b);
        vectors["problem.initial_guess"] = std::move(guess);
        return fmt::format(" It is saved as {}.", io::dump_system(options, matrix->to_host(), vectors).string());
    } catch (const std::exception& error) {
        return fmt::format(" It could not be saved: {}.", error.what());
    }
};

template <class T>
Solver<T>::Solver(const Matrix<T>& a, const Options& options, const Hints<T>& hints)
    : state_(std::make_unique<State>(State{a.context(), options, a, a.rows()})) {
    Options settled = options;
    Hints<T> adopted = hints;
    state_->adopt_preconditioner(settled, adopted);
    state_->backend = a.backend().make_solver(settled, adopted);
    state_->keep_for_dump(hints);
}

template <class T>
Solver<T>::Solver(const CsrView<T>& a, const Options& options, const Hints<T>& hints)
    : Solver(Matrix<T>(Context(options.get("device")), a), options, hints) {}

template <class T>
Solver<T>::Solver(const SparseView<T>& a, const Options& options, const Hints<T>& hints)
    : Solver(Matrix<T>(Context(options.get("device")), a), options, hints) {}

template <class T>
Solver<T>::Solver(const Context& context, const LinearOperator<T>& a, const Options& options, const Hints<T>& hints)
    : state_(std::make_unique<State>(State{context, options, std::nullopt, a.rows})) {
    if (!a.apply || a.rows < 0) throw bad_input("an operator needs its function and its number of rows");
    Options settled = options;
    Hints<T> adopted = hints;
    state_->adopt_preconditioner(settled, adopted);
    settled = Option::settle(settled, {{"preconditioner.type", "none"}});
    const PreconditionerType type = *type_option.choice<PreconditionerType>(preconditioner_scope(settled));
    if (type != PreconditionerType::none && type != PreconditionerType::user)
        throw bad_input("preconditioner.type={} needs a matrix; an operator takes none, or one of your own",
                        type_option.word_for(type));
    if (precision_of(settled) != Precision::in_double)
        throw bad_input("an operator of your own needs precision=double");
    state_->backend = context.backend().make_solver(a, settled, adopted);
}

template <class T>
Solver<T>::Solver(const Context& context, const Options& options, const Hints<T>& hints)
    : Solver(context, registered_operator(hints, operator_option.key, operator_option.text(options)), options, hints) {}

template <class T>
Solver<T>::Solver(Solver&&) noexcept = default;
template <class T>
Solver<T>& Solver<T>::operator=(Solver&&) noexcept = default;
template <class T>
Solver<T>::~Solver() = default;

template <class T>
Result Solver<T>::solve(std::span<const T> b, std::span<T> x) {
    return std::move(solve(b, x, 1).front());
}

template <class T>
std::vector<Result> Solver<T>::solve(std::span<const T> b, std::span<T> x, int count) {
    if (count < 0) throw bad_input("the number of right-hand sides cannot be {}", count);
    const bool dumps = io::dump_option.is_set(state_->options);
    Dense<T> guess = dumps ? state_->vectors_of(x) : Dense<T>{};
    std::vector<Result> results = state_->backend->solve(b, x, count, state_->monitor, state_->observer);
    const auto failed =
        std::ranges::find_if(results, [](const Result& one) { return !one && one.status != Status::cancelled; });
    if (dumps && failed != results.end()) failed->message += state_->dump(b, std::move(guess));
    return results;
}

template <class T>
void Solver<T>::update_values(std::span<const T> values) {
    State& state = *state_;
    if (!state.matrix) throw bad_input("a matrix-free solver has no values to update");
    const Matrix<T> a = state.matrix->with_values(values);
    const bool renews = state.make_preconditioner && state.options.get("preconditioner.update") != "keep";
    // The backend may yet refuse the values, so the new preconditioner takes the old one's place only afterwards.
    LinearOperator<T> preconditioner = renews ? state.checked(state.make_preconditioner(a)) : LinearOperator<T>{};
    state.backend->update_values(a.backend());
    if (renews) state.preconditioner = std::move(preconditioner);
    state.matrix = a;
}

template <class T>
std::optional<Spectrum> Solver<T>::spectrum() const {
    return state_->backend->spectrum();
}

template <class T>
void Solver<T>::set_monitor(Monitor monitor) {
    state_->monitor = std::move(monitor);
}

template <class T>
void Solver<T>::set_observer(Observer<T> observer) {
    state_->observer = std::move(observer);
}

template <class T>
Options Solver<T>::config() const {
    Options resolved = state_->options;
    for (const auto& [key, value] : state_->backend->choices()) {
        if (!resolved.get(key).starts_with(user_prefix)) resolved.set(key, value);
    }
    return resolved;
}

template <class T>
std::vector<std::string> Solver<T>::notes() const {
    return state_->backend->notes();
}

template <class T>
std::string Solver<T>::tree() const {
    return state_->backend->tree();
}

template <class T>
const Context& Solver<T>::context() const {
    return state_->context;
}

#define INSTANTIATE(T) template class Solver<T>;
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite
