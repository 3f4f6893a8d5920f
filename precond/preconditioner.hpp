// What a preconditioner is made from, and the list of them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/kinds.hpp"
#include "core/option.hpp"
#include "precond/near_null_space.hpp"
#include "sparse/distributed/halo.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

constexpr int largest_block = 32;
constexpr Option block_size_option{.key = "preconditioner.block_size",
                                   .kind = Option::Kind::integer,
                                   .default_value = "auto",
                                   .words = "auto",
                                   .low = 1,
                                   .high = largest_block,
                                   .help =
                                       "Unknowns of one node in amg, or rows of a block in block_jacobi; auto is the "
                                       "matrix's own block size, or 4 for block_jacobi if it has none"};

constexpr Option own_precision_option{
    .key = "preconditioner.precision",
    .default_value = "auto",
    .words = "auto|single|double",
    .help =
        "Of amg's levels; auto is single, unless the diagonal spans too much for it or the solve stalls. "
        "double also keeps the CPU from rounding large ssor, ilu0 and ic0 factors"};

/// A function of the caller's that applies a linear map.
template <class T>
struct Callback {
    std::function<void(const T*, T*)> apply{};
    bool on_host = false;
    bool is_definite = false;
    bool varies = false;
};

/// How far a method lets its preconditioner stray from one linear map.
enum class Latitude {
    none,      ///< it applies M once more at the end, to a sum of all its steps
    rounding,  ///< M may work in single precision
    any,
};

template <class T>
struct SetupContext {
    const Device& device;
    DeviceCsr<T> a;  ///< on several ranks, the block of this one
    OffDiagonalBlock<T> off_diagonal;
    Operator<T>& stored;  ///< all of A, in its fast format
    double largest_entry;
    bool must_be_definite;  ///< for the method's sake
    Latitude latitude;
    const Modes<Wide<T>>& modes;
    const Callback<Wide<T>>& own;  ///< the caller's preconditioner, if any
    const std::function<bool()>& is_symmetric;
    const std::function<void()>& checkpoint;  ///< for long work on the host to call often; it may throw
    const Options& options;
    std::vector<std::string>& notes;
    Options::Values& choices;  ///< what each of its own `auto` became
};

/// An operator that comes close to the inverse of A. Its set-up throws `Failure` if the matrix defeats it.
template <class T>
class Preconditioner : public Operator<T> {
public:
    /// Takes new values on the same pattern. If it returns false, it is built anew instead.
    virtual bool update_values(const SetupContext<T>& /*given*/) { return false; }
};

template <class T>
using MakePreconditioner = std::unique_ptr<Preconditioner<T>> (*)(const SetupContext<T>&);

struct PreconditionerKind {
    std::string_view name;
    OptionTable options;
    ForEachScalar<MakePreconditioner> make;
    bool borrows_matrix = false;  ///< it multiplies by `SetupContext::stored`, so it cannot outlast that
    Pacing pacing = Pacing::in_rounds;
    bool reduces_smooth_error = false;  ///< as fast as any other, so that a small residual hides little
};

/// Each is a function `PreconditionerKind NAME_preconditioner()` in a source file of this folder.
#define KRYLITE_PRECONDITIONERS(X) \
    X(none)                        \
    X(jacobi)                      \
    X(block_jacobi)                \
    X(chebyshev)                   \
    X(ssor)                        \
    X(ilu0)                        \
    X(ic0)                         \
    X(iluk)                        \
    X(ilut)                        \
    X(lu)                          \
    X(amg)                         \
    X(user)

#define KRYLITE_DECLARE(name) PreconditionerKind name##_preconditioner();
KRYLITE_PRECONDITIONERS(KRYLITE_DECLARE)
#undef KRYLITE_DECLARE

OptionTable preconditioner_option_table();
PreconditionerKind preconditioner_named(std::string_view name);

}  // namespace krylite::KRYLITE_DEVICE
