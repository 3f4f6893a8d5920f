// The inner half of a solve: the stored matrix, the preconditioner and the method, which together improve x from r.
#pragma once

#include <span>

#include "krylite/matrix.hpp"
#include "precond/preconditioner.hpp"
#include "solvers/method.hpp"
#include "solvers/stepper.hpp"
#include "sparse/analysis.hpp"

namespace krylite::KRYLITE_DEVICE {

struct Recipe {
    Options options;
    MethodKind method;
    PreconditionerKind preconditioner;
};

/// The caller's matrix, and what is known about it.
template <class T>
class Subject {
public:
    Subject(Device& device, const DeviceCsr<T>& matrix, Modes<T> given)
        : a(matrix), sizes(row_sizes_of(device, matrix)), modes(std::move(given)), device_(&device) {}

    /// It takes a pass over the matrix, so it is looked for only when needed.
    const std::optional<Asymmetry<T>>& asymmetry() {
        if (!is_examined_) asymmetry_ = find_asymmetry(*device_, a, sizes);
        is_examined_ = true;
        return asymmetry_;
    }

    DeviceCsr<T> a;
    RowSizes sizes;
    Modes<T> modes;
    const std::function<void()>* checkpoint = nullptr;  ///< a long set-up calls it often, and it throws to end that

private:
    Device* device_;
    std::optional<Asymmetry<T>> asymmetry_;
    bool is_examined_ = false;
};

/// What becomes of a preconditioner when the values change.
enum class Renewal { keep, refresh, rebuild };

template <class T>
class Corrector {
public:
    Corrector() = default;
    Corrector(const Corrector&) = delete;
    Corrector& operator=(const Corrector&) = delete;
    virtual ~Corrector() = default;

    /// Sets up for this matrix, keeping what it can from an earlier one with the same pattern.
    /// Throws `Failure` if the matrix defeats it.
    virtual void take(Subject<T>& subject, Renewal renewal) = 0;
    /// Makes room for exactly this many columns, and returns where their residuals go.
    virtual Vectors<T> prepare(int columns) = 0;
    /// Solves A e = r as far as each run asks and the precision allows, and adds e to x.
    virtual void correct(Vectors<T> x, std::span<Run> runs, const Watcher& watcher) = 0;
    [[nodiscard]] virtual std::optional<Spectrum> spectrum() const = 0;

    StorageReport storage;
    std::vector<std::string> notes;
    Options::Values choices;  ///< of the preconditioner
};

/// The recipe must outlive the result.
template <class T>
std::unique_ptr<Corrector<T>> make_corrector(Device& device, const Recipe& recipe, bool in_single);

}  // namespace krylite::KRYLITE_DEVICE
