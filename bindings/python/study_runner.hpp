#pragma once

#include "callbacks.hpp"
#include "krylite/study.hpp"

namespace krylite::python {

/// An `Exception` in the user's preconditioner fails one run. Anything else, such as Ctrl-C, ends the study in order,
/// and is then raised again.
class StudyCallbacks {
public:
    explicit StudyCallbacks(nb::handle monitor) : monitor_(monitor) {}

    /// `maker(rows, is_complex)` gives a `Factory`, and keeps it alive.
    template <class T>
    PreconditionerFactory<T> factory(nb::handle maker) {
        return [this, maker](const Matrix<T>& a) {
            LinearOperator<T> made = guarded([&] {
                const nb::gil_scoped_acquire gil;
                return factory_of<T>(maker(a.rows(), !std::is_same_v<T, double>))(a);
            });
            made.apply = [this, apply = made.apply](const T* x, T* y) { guarded([&] { apply(x, y); }); };
            return made;
        };
    }

    bool may_go_on(std::size_t finished, std::size_t total, const std::string& label) {
        if (raised_) return false;
        const bool is_new_run = std::exchange(announced_, finished) != finished;
        if (!is_new_run && Clock::now() - checked_ < between_signal_checks) return true;
        const nb::gil_scoped_acquire gil;
        checked_ = Clock::now();
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        if (!is_new_run || monitor_.is_none()) return true;
        const nb::object answer = monitor_(finished, total, label);
        return answer.is_none() || bool(nb::bool_(answer));
    }

    void raise_again() const {
        if (raised_) std::rethrow_exception(raised_);
    }

private:
    template <class Work>
    std::invoke_result_t<Work> guarded(const Work& work) {
        try {
            return work();
        } catch (const nb::python_error& error) {
            const nb::gil_scoped_acquire gil;
            if (!error.matches(PyExc_Exception)) raised_ = std::current_exception();
            throw;
        }
    }

    nb::handle monitor_;
    std::optional<std::size_t> announced_;
    Clock::time_point checked_;
    std::exception_ptr raised_;
};

inline nb::tuple run_study_for_python(const std::string& file, const std::string& folder, const Settings& overrides,
                                      const std::map<std::string, nb::handle>& makers, const std::string& version,
                                      nb::handle monitor) {
    StudyCallbacks callbacks(monitor);
    StudySettings settings{
        .folder = folder, .overrides = {overrides.begin(), overrides.end()}, .registry_version = version};
    for (const auto& [name, maker] : makers) {
        settings.registry.preconditioners[name] = callbacks.factory<double>(maker);
        settings.complex_registry.preconditioners[name] = callbacks.factory<std::complex<double>>(maker);
    }
    settings.monitor = std::bind_front(&StudyCallbacks::may_go_on, &callbacks);
    const StudyResult result = [&] {
        const nb::gil_scoped_release released;
        return run_study(file, settings);
    }();
    callbacks.raise_again();
    nb::list rows;
    for (const StudyRow& row : result.rows) {
        rows.append(nb::make_tuple(row.part, row.choices, row.status, row.message, row.reused, row.measures, row.curves,
                                   row.config, row.hardware, row.notes));
    }
    return nb::make_tuple(rows, result.planned, result.folder.string());
}

}  // namespace krylite::python
