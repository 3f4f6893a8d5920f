// krylite._core: the C++ solver for the Python package, which alone calls it. The package knows each kind of array,
// so arrays arrive here as addresses. It also owns the callbacks, so that Python's collector sees any cycle.

#include <atomic>
#include <chrono>
#include <complex>
#include <thread>
#include <utility>

#include "callbacks.hpp"
#include "context_pool.hpp"
#include "krylite/solver.hpp"
#include "study_runner.hpp"

namespace krylite::python {

namespace {

Indices indices_of(const Memory& memory) {
    return {address_of<void>(memory), std::get<1>(memory), std::get<2>(memory)};
}

Options options_of(const Settings& settings) {
    Options options;
    for (const auto& [key, value] : settings) options.set(key, value);
    return options;
}

Settings settings_of(const Options& options) { return {options.values().begin(), options.values().end()}; }

/// A solver that any thread may call. Threads take turns, and wait and work without the GIL.
template <class T>
class SharedSolver {
public:
    using Entries = std::tuple<Layout, std::int64_t, std::int64_t, Memory, Memory, Memory>;
    using Modes = std::tuple<Memory, Memory, Memory, int, std::map<std::string, Memory>>;
    using Named = std::map<std::string, nb::handle>;

    /// `a` is `Entries` or a `Callback`.
    SharedSolver(ContextPool& pool, const std::string& device, nb::handle a, const Settings& settings,
                 const Modes& modes, nb::handle preconditioner, const Named& operators, const Named& factories,
                 std::optional<int> communicator) {
        const Options options = options_of(settings);
        in_turn([&] {
            context_ =
                communicator ? std::make_shared<Context>(Communicator(*communicator), device) : pool.lend(device);
        });
        Registry<T> registry;
        for (const auto& [name, callback] : operators) registry.operators[name] = operator_of<T>(*context_, callback);
        for (const auto& [name, factory] : factories) registry.preconditioners[name] = factory_of<T>(factory);
        Hints<T> hints{.null_space = span_of<T>(std::get<0>(modes)),
                       .near_null_space = span_of<T>(std::get<1>(modes)),
                       .coordinates = span_of<double>(std::get<2>(modes)),
                       .dimensions = std::get<3>(modes),
                       .preconditioner = operator_of<T>(*context_, preconditioner),
                       .registry = &registry};
        for (const auto& [name, table] : std::get<4>(modes)) hints.data[name] = span_of<double>(table);
        if (nb::isinstance<nb::tuple>(a)) {
            const auto [layout, rows, columns, row, column, value] = nb::cast<Entries>(a);
            const SparseView<T> view{.layout = layout,
                                     .rows = rows,
                                     .columns = columns,
                                     .row = indices_of(row),
                                     .column = indices_of(column),
                                     .value = span_of<T>(value)};
            in_turn([&] {
                solver_.emplace(Matrix<T>(*context_, view), options, hints);
                context_->wait();
            });
        } else {
            const LinearOperator<T> action = operator_of<T>(*context_, a);
            in_turn([&] {
                solver_.emplace(*context_, action, options, hints);
                context_->wait();
            });
        }
        solver_->set_monitor([this](int iteration, double residual) { return may_go_on(iteration, residual); });
    }

    nb::list solve(const Memory& b, const Memory& x, int count, nb::handle monitor, nb::handle observer,
                   const Memory& iterate) {
        const std::vector<Result> results = in_turn([&] {
            monitor_ = monitor.is_none() ? nb::handle() : monitor;
            checked_ = Clock::now();
            raised_ = nullptr;
            const Observer<T> show = [&](int column, int iteration, std::span<const T> values) {
                context_->copy(address_of<T>(iterate), values.data(), values.size_bytes());
                const nb::gil_scoped_acquire gil;
                observer(column, iteration);
            };
            solver_->set_observer(observer.is_none() ? nullptr : show);
            std::vector<Result> each = solver_->solve(span_of<T>(b), span_of<T>(x), count);
            if (raised_) std::rethrow_exception(std::exchange(raised_, nullptr));
            return each;
        });
        nb::list reports;
        for (const Result& result : results) {
            const nb::bytearray history(result.history.data(), std::span(result.history).size_bytes());
            reports.append(nb::make_tuple(name_of(result.status), result.message, result.iterations,
                                          result.relative_residual, result.inconsistency, result.estimated_error,
                                          history));
        }
        return reports;
    }

    void update_values(const Memory& values) {
        in_turn([&] {
            solver_->update_values(span_of<T>(values));
            context_->wait();
        });
    }

    Settings config() {
        return in_turn([&] { return settings_of(solver_->config()); });
    }
    std::vector<std::string> notes() {
        return in_turn([&] { return solver_->notes(); });
    }
    std::string tree() {
        return in_turn([&] { return solver_->tree(); });
    }
    std::optional<std::tuple<double, double, double>> spectrum() {
        const std::optional<Spectrum> found = in_turn([&] { return solver_->spectrum(); });
        if (!found) return std::nullopt;
        return std::tuple(found->smallest_eigenvalue, found->largest_eigenvalue, found->condition_number);
    }
    [[nodiscard]] std::string device() const { return context_->name(); }

private:
    struct Turn {
        explicit Turn(SharedSolver& solver) : lock(solver.mutex_), user(solver.user_) {
            user = std::this_thread::get_id();
        }
        ~Turn() { user = std::thread::id(); }
        std::scoped_lock<std::mutex> lock;
        std::atomic<std::thread::id>& user;
    };

    auto in_turn(const auto& work) {
        if (user_ == std::this_thread::get_id())
            throw Error(Fault::bad_input, "a Solver cannot be used by its own monitor, operator or preconditioner");
        const nb::gil_scoped_release released;
        const Turn turn(*this);
        return work();
    }

    /// What Python raises cancels the solve, and is raised again once that has ended in order.
    bool may_go_on(int iteration, double residual) {
        if (raised_) return false;
        if (!monitor_.is_valid() && Clock::now() - checked_ < between_signal_checks) return true;
        const nb::gil_scoped_acquire gil;
        checked_ = Clock::now();
        try {
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
            if (!monitor_.is_valid()) return true;
            const nb::object answer = monitor_(iteration, residual);
            return answer.is_none() || bool(nb::bool_(answer));
        } catch (...) {
            raised_ = std::current_exception();
            return false;
        }
    }

    std::shared_ptr<Context> context_;
    std::optional<Solver<T>> solver_;
    std::mutex mutex_;
    std::atomic<std::thread::id> user_;
    nb::handle monitor_;
    Clock::time_point checked_;
    std::exception_ptr raised_;
};

struct PoolHandle {
    std::shared_ptr<ContextPool> pool = std::make_shared<ContextPool>();
};

template <class T>
void bind_solver(nb::module_& module, const char* name) {
    using Shared = SharedSolver<T>;
    using Named = typename Shared::Named;
    const auto construct = [](Shared* self, const PoolHandle& contexts, const std::string& device, nb::handle a,
                              const Settings& settings, const typename Shared::Modes& modes, nb::handle preconditioner,
                              const Named& operators, const Named& factories, std::optional<int> communicator) {
        new (self)
            Shared(*contexts.pool, device, a, settings, modes, preconditioner, operators, factories, communicator);
    };
    nb::class_<Shared>(module, name)
        .def("__init__", construct, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg(), nb::arg().none())
        .def("solve", &Shared::solve, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg())
        .def("update_values", &Shared::update_values)
        .def("config", &Shared::config)
        .def("notes", &Shared::notes)
        .def("tree", &Shared::tree)
        .def("spectrum", &Shared::spectrum)
        .def("device", &Shared::device);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error& error) {
        PyErr_SetString(error.fault() == Fault::bad_input ? PyExc_ValueError : PyExc_RuntimeError, error.what());
    }
}

void bind(nb::module_& module) {
    nb::set_leak_warnings(false);  // A solver in a daemon thread or a traceback may rightly live until the exit.
    nb::register_exception_translator(translate);
    nb::enum_<Layout>(module, "Layout")
        .value("csr", Layout::csr)
        .value("csc", Layout::csc)
        .value("coo", Layout::triplets);
    nb::class_<PoolHandle>(module, "ContextPool").def(nb::init<>()).def("clear", [](const PoolHandle& self) {
        self.pool->clear();
    });
    bind_solver<double>(module, "RealSolver");
    bind_solver<std::complex<double>>(module, "ComplexSolver");
    module.def("run_study", &run_study_for_python, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
               nb::arg().none());
    module.def("gpu_count", &Context::gpu_count);
    module.def("device_for_host_system", [](const Settings& settings, Offset nonzeros) {
        return device_for_host_system(options_of(settings), nonzeros);
    });
    module.def("checked", [](const Settings& settings) { return settings_of(options_of(settings)); });
    module.def("read_config", [](const std::string& path) { return settings_of(Options::from_file(path)); });
}

}  // namespace

}  // namespace krylite::python

NB_MODULE(_core, module) { krylite::python::bind(module); }
