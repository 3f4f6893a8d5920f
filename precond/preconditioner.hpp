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
    double largest_entry;
    const Options& options;
    std::vector<std::string>& notes;
};

/// An operator that comes close to the inverse of A. Its set-up throws `Failure` if the matrix defeats it.
template <class T>
using Preconditioner = std::unique_ptr<Operator<T>>;

template <class T>
using MakePreconditioner = Preconditioner<T> (*)(const Ingredients<T>&);

struct PreconditionerKind {
    std::string_view name;
    OptionTable options;
    ForEachScalar<MakePreconditioner> make;
};

/// Each is a function `PreconditionerKind NAME_preconditioner()` in a source file of this folder.
#define KRYLITE_PRECONDITIONERS(X) \
    X(none)                        \
    X(jacobi)                      \
    X(ilu0)

#define KRYLITE_DECLARE(name) PreconditionerKind name##_preconditioner();
KRYLITE_PRECONDITIONERS(KRYLITE_DECLARE)
#undef KRYLITE_DECLARE

OptionTable preconditioner_option_table();
/// The one that the options name.
PreconditionerKind choose_preconditioner(const Options& options);

}  // namespace krylite::KRYLITE_DEVICE
