// What a preconditioner is made from, and the list of them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/kinds.hpp"
#include "core/option.hpp"
#include "sparse/device_csr.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
struct Ingredients {
    Device& device;
    DeviceCsr<T> a;
    Operator<T>& stored;  ///< A again, in its fast format
    double largest_entry;
    bool must_be_definite;  ///< for the method's sake
    const std::function<bool()>& is_symmetric;
    const Options& options;
    std::vector<std::string>& notes;
};

/// An operator that comes close to the inverse of A. Its set-up throws `Failure` if the matrix defeats it.
template <class T>
class Preconditioner : public Operator<T> {
public:
    using Operator<T>::Operator;

    /// Takes new values on the same pattern. If it returns false, it is built anew instead.
    virtual bool update_values(const Ingredients<T>& /*given*/) { return false; }
};

template <class T>
using MakePreconditioner = std::unique_ptr<Preconditioner<T>> (*)(const Ingredients<T>&);

struct PreconditionerKind {
    std::string_view name;
    OptionTable options;
    ForEachScalar<MakePreconditioner> make;
};

/// Each is a function `PreconditionerKind NAME_preconditioner()` in a source file of this folder.
#define KRYLITE_PRECONDITIONERS(X) \
    X(none)                        \
    X(jacobi)                      \
    X(block_jacobi)                \
    X(chebyshev)                   \
    X(ssor)                        \
    X(ilu0)                        \
    X(ic0)

#define KRYLITE_DECLARE(name) PreconditionerKind name##_preconditioner();
KRYLITE_PRECONDITIONERS(KRYLITE_DECLARE)
#undef KRYLITE_DECLARE

OptionTable preconditioner_option_table();
/// The one that the options name.
PreconditionerKind choose_preconditioner(const Options& options);

}  // namespace krylite::KRYLITE_DEVICE
