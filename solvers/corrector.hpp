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

template <class T>
class Corrector {
public:
    Corrector() = default;
    Corrector(const Corrector&) = delete;
    Corrector& operator=(const Corrector&) = delete;
    virtual ~Corrector() = default;

    /// Makes room for exactly this many columns, and returns where their residuals go.
    virtual Vectors<T> prepare(int columns) = 0;
    /// Solves A e = r as far as each run asks, and adds e to x.
    virtual void correct(Vectors<T> x, std::span<Run> runs, const Watcher& watcher) = 0;

    StorageReport storage;
    std::vector<std::string> notes;
};

/// Throws `Failure` if the matrix defeats the preconditioner. The recipe must outlive the result.
template <class T>
std::unique_ptr<Corrector<T>> make_corrector(Device& device, const DeviceCsr<T>& a, const RowSizes& sizes,
                                             const Recipe& recipe);

}  // namespace krylite::KRYLITE_DEVICE
