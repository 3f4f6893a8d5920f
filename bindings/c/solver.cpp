// The functions of krylite.h.
#include <variant>

#include "bindings/c/convert.hpp"

using namespace krylite;
using namespace krylite::c;

struct krylite_solver {
    Options options;
    void* stream = nullptr;
    std::optional<Communicator> communicator;
    std::map<std::string, krylite_operator> operators;
    std::map<std::string, std::pair<krylite_factory, void*>> factories;
    std::map<std::string, std::vector<double>> data;
    Monitor monitor;

    std::optional<std::variant<Solver<double>, Solver<ComplexDouble>>> ready;
    std::vector<Result> results;
    std::string text;  ///< the last answer of a getter
    std::string message;
};

namespace {

krylite_status fail(krylite_solver& solver, krylite_status status, const char* message) noexcept {
    try {
        solver.message = message;
    } catch (const std::bad_alloc&) {
        solver.message = "out of memory";  // fits in the string itself
    }
    return status;
}

Ranks* ranks_of(const krylite_solver& solver) {
    return solver.communicator ? solver.communicator->ranks().get() : nullptr;
}

/// Refused on all ranks if on one.
template <class T>
std::span<const T> agreed_span(const krylite_solver& solver, const krylite_array& array, std::string_view name) {
    std::span<const T> numbers;
    agree(ranks_of(solver), [&] { numbers = span_of<T>(array, name); });
    return numbers;
}

struct NotSolved : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The boundary: what `action` throws becomes a status and a message.
template <class Action>
krylite_status guarded(krylite_solver* solver, Action action) noexcept {
    if (solver == nullptr) return KRYLITE_BAD_INPUT;
    try {
        action();
        solver->message.clear();
        return KRYLITE_OK;
    } catch (const Error& error) {
        return fail(*solver, error.fault() == Fault::bad_input ? KRYLITE_BAD_INPUT : KRYLITE_MACHINE_FAILED,
                    error.what());
    } catch (const NotSolved& error) {
        return fail(*solver, KRYLITE_NOT_SOLVED, error.what());
    } catch (const CallbackFailure& error) {
        return fail(*solver, KRYLITE_CALLBACK_FAILED, error.what());
    } catch (const std::bad_alloc&) {
        return fail(*solver, KRYLITE_MACHINE_FAILED, "out of memory");
    } catch (const std::exception& error) {
        return fail(*solver, KRYLITE_MACHINE_FAILED, error.what());
    } catch (...) {
        return fail(*solver, KRYLITE_CALLBACK_FAILED, "a callback threw an exception");
    }
}

template <class Action>
krylite_status before_set_up(krylite_solver* solver, Action action) noexcept {
    return guarded(solver, [&] {
        if (solver->ready) throw bad_input("this call must come before the matrix or operator is set");
        action();
    });
}

/// `action` is given the real or the complex `Solver`.
template <class Action>
krylite_status after_set_up(krylite_solver* solver, Action action) noexcept {
    return guarded(solver, [&] {
        if (!solver->ready) throw bad_input("no matrix or operator is set");
        std::visit(action, *solver->ready);
    });
}

Context context_for(const krylite_solver& solver) {
    const std::string device = solver.options.get("device");
    return solver.communicator ? Context(*solver.communicator, device, solver.stream) : Context(device, solver.stream);
}

/// With neither a matrix nor an operator, it takes the registered operator.
template <class T>
Solver<T> make_solver(const krylite_solver& solver, const krylite_matrix* matrix, const krylite_operator* action,
                      const krylite_hints* given) {
    const Context context = context_for(solver);
    Registry<T> registry;
    for (const auto& [name, a] : solver.operators) {
        if (a.type == type_of<T>) registry.operators[name] = operator_of<T>(a, context.stream(), "operator");
    }
    for (const auto& [name, entry] : solver.factories)
        registry.preconditioners[name] = factory_of<T>(entry.first, entry.second);
    Hints<T> hints = hints_of<T>(given, context.stream());
    hints.registry = &registry;
    hints.data = {solver.data.begin(), solver.data.end()};
    if (matrix != nullptr)
        return Solver<T>(Matrix<T>(context, view_of<T>(*matrix, ranks_of(solver))), solver.options, hints);
    if (action != nullptr)
        return {context, operator_of<T>(*action, context.stream(), "operator"), solver.options, hints};
    return {context, solver.options, hints};
}

/// The old system goes first, so that memory never holds two, and a refused set-up cannot leave it to be solved.
template <class... Arguments>
void set_up(krylite_solver& solver, int type, Arguments... arguments) {
    solver.ready.reset();
    solver.results.clear();
    decltype(solver.ready) made;
    agree(ranks_of(solver), [&] {
        if (on_any(ranks_of(solver), type == KRYLITE_COMPLEX)) {
            made = make_solver<ComplexDouble>(solver, arguments...);
        } else {
            made = make_solver<double>(solver, arguments...);
        }
    });
    solver.ready = std::move(made);
}

int type_of_registered_operator(const krylite_solver& solver) {
    for (const auto& [name, a] : solver.operators) {
        if (solver.options.get("problem.operator") == "user:" + name) return a.type;
    }
    return KRYLITE_REAL;
}

}  // namespace

krylite_array krylite_reals(const double* data, int64_t size) { return {data, size, KRYLITE_REAL}; }
krylite_array krylite_complexes(const void* data, int64_t size) { return {data, size, KRYLITE_COMPLEX}; }
krylite_array krylite_int32s(const int32_t* data, int64_t size) { return {data, size, KRYLITE_INT32}; }
krylite_array krylite_int64s(const int64_t* data, int64_t size) { return {data, size, KRYLITE_INT64}; }

krylite_solver* krylite_create() { return new (std::nothrow) krylite_solver; }

void krylite_destroy(krylite_solver* solver) { delete solver; }

const char* krylite_message(const krylite_solver* solver) {
    return solver != nullptr ? solver->message.c_str() : "the solver is null";
}

krylite_status krylite_set_option(krylite_solver* solver, const char* key, const char* value) {
    return before_set_up(solver, [&] { solver->options.set(not_null(key, "key"), not_null(value, "value")); });
}

krylite_status krylite_read_options(krylite_solver* solver, const char* yaml_path) {
    return before_set_up(solver, [&] {
        const Options read = Options::from_file(not_null(yaml_path, "yaml_path"));
        for (const auto& [key, value] : read.values()) solver->options.set(key, value);
    });
}

krylite_status krylite_set_stream(krylite_solver* solver, void* stream) {
    return before_set_up(solver, [&] { solver->stream = stream; });
}

krylite_status krylite_set_communicator(krylite_solver* solver, int fortran_handle) {
    return before_set_up(solver, [&] { solver->communicator = Communicator(fortran_handle); });
}

krylite_status krylite_set_data(krylite_solver* solver, const char* name, krylite_array values) {
    return before_set_up(solver, [&] {
        const Context context = context_for(*solver);
        std::vector<double> table;
        agree(ranks_of(*solver), [&] { table = table_of(context, values, not_null(name, "name")); });
        solver->data[name] = std::move(table);
    });
}

krylite_status krylite_register_operator(krylite_solver* solver, const char* name, const krylite_operator* a) {
    return before_set_up(solver, [&] { solver->operators[not_null(name, "name")] = *not_null(a, "the operator"); });
}

krylite_status krylite_register_preconditioner(krylite_solver* solver, const char* name, krylite_factory factory,
                                               void* user) {
    return before_set_up(solver,
                         [&] { solver->factories[not_null(name, "name")] = {not_null(factory, "factory"), user}; });
}

krylite_status krylite_set_matrix(krylite_solver* solver, const krylite_matrix* a, const krylite_hints* hints) {
    return guarded(solver, [&] {
        agree(ranks_of(*solver), [&] { not_null(a, "the matrix"); });
        set_up(*solver, a->value.type, a, nullptr, hints);
    });
}

krylite_status krylite_set_operator(krylite_solver* solver, const krylite_operator* a, const krylite_hints* hints) {
    return guarded(solver, [&] {
        set_up(*solver, a != nullptr ? a->type : type_of_registered_operator(*solver), nullptr, a, hints);
    });
}

krylite_status krylite_update_values(krylite_solver* solver, krylite_array values) {
    return after_set_up(
        solver, [&]<class T>(Solver<T>& ready) { ready.update_values(agreed_span<T>(*solver, values, "values")); });
}

krylite_status krylite_set_monitor(krylite_solver* solver, krylite_monitor monitor, void* user) {
    return guarded(solver, [&] {
        solver->monitor = nullptr;
        if (monitor == nullptr) return;
        solver->monitor = [=](int iteration, double residual) { return monitor(user, iteration, residual) == 0; };
    });
}

krylite_status krylite_solve(krylite_solver* solver, krylite_array b, krylite_array x, int count) {
    return after_set_up(solver, [&]<class T>(Solver<T>& ready) {
        solver->results.clear();
        const std::span<const T> guess = agreed_span<T>(*solver, x, "x");
        ready.set_monitor(solver->monitor);
        solver->results =
            ready.solve(agreed_span<T>(*solver, b, "b"), {const_cast<T*>(guess.data()), guess.size()}, count);
        for (const Result& result : solver->results) {
            if (!result) throw NotSolved(result.message);
        }
    });
}

krylite_status krylite_get_result(krylite_solver* solver, int index, krylite_result* result) {
    return guarded(solver, [&] {
        if (index < 0 || std::size_t(index) >= solver->results.size())
            throw bad_input("there is no such result: the last solve left {}", solver->results.size());
        const Result& found = solver->results[index];
        *not_null(result, "result") = {
            .status = name_of(found.status).data(),  // NOLINT(bugprone-suspicious-stringview-data-usage): a literal
            .message = found.message.c_str(),
            .converged = int(bool(found)),
            .iterations = found.iterations,
            .relative_residual = found.relative_residual,
            .inconsistency = found.inconsistency,
            .history = krylite_reals(found.history.data(), std::ssize(found.history)),
            .estimated_error = found.estimated_error};
    });
}

krylite_status krylite_get_spectrum(krylite_solver* solver, krylite_spectrum* spectrum) {
    return after_set_up(solver, [&](const auto& ready) {
        const Spectrum found = ready.spectrum().value_or(Spectrum{});
        *not_null(spectrum, "spectrum") = {found.smallest_eigenvalue, found.largest_eigenvalue, found.condition_number};
    });
}

krylite_status krylite_get_option(krylite_solver* solver, const char* key, const char** value) {
    return guarded(solver, [&] {
        const auto config_of = [](const auto& ready) { return ready.config(); };
        solver->text =
            (solver->ready ? std::visit(config_of, *solver->ready) : solver->options).get(not_null(key, "key"));
        *not_null(value, "value") = solver->text.c_str();
    });
}

krylite_status krylite_get_notes(krylite_solver* solver, const char** notes) {
    return after_set_up(solver, [&](const auto& ready) {
        solver->text.clear();
        for (const std::string& note : ready.notes()) solver->text += note + '\n';
        *not_null(notes, "notes") = solver->text.c_str();
    });
}

krylite_status krylite_get_tree(krylite_solver* solver, const char** tree) {
    return after_set_up(solver, [&](const auto& ready) {
        solver->text = ready.tree();
        *not_null(tree, "tree") = solver->text.c_str();
    });
}
