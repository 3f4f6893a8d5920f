// The one factory of approximate inverses. What it makes can serve a Krylov method, smooth a level of multigrid, solve
// the coarsest one, or stand for one field's block.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "precond/types.hpp"
#include "precond/user_data.hpp"
#include "sparse/system_matrix.hpp"

namespace krylite::KRYLITE_DEVICE {

constexpr int largest_block = 32;
constexpr Option block_size_option{
    .key = "block_size",
    .kind = Option::Kind::integer,
    .default_value = "auto",
    .words = "auto",
    .low = 1,
    .high = largest_block,
    .help =
        "Unknowns of one node in amg, dilu and field_split, or rows of a block in block_jacobi; "
        "auto is the matrix's own, or 4 for block_jacobi if it has none"};

enum class OwnPrecision { in_single, in_double };
constexpr Option own_precision_option{
    .key = "precision",
    .default_value = "auto",
    .words = "auto|single|double",
    .help =
        "Of amg's levels and dilu's factors; auto is single, unless the rows differ too much in size or amg stalls. "
        "double also keeps the CPU from rounding large ssor, ilu0 and ic0 factors"};

/// How far a method lets its preconditioner stray from one linear map.
enum class Latitude {
    none,      ///< it applies M once more at the end, to a sum of all its steps
    rounding,  ///< M may work in single precision
    any,
};

/// What the method outside asks of a preconditioner.
struct Demands {
    bool must_be_definite;
    Latitude latitude;
};

/// What the parts tell of their set-up.
struct SetupLog {
    std::vector<std::string> notes;
    Options::Values choices;                          ///< what each `auto` became, by its whole key
    std::map<std::string, PreconditionerType> parts;  ///< that were built, by the prefix of their keys
    std::function<void()> checkpoint = [] {};         ///< long work on the host calls it often, and it may throw
};

/// A part's place in the tree.
struct Surroundings {
    const Device& device;
    Scope options;
    Demands demands;
    SetupLog& log;

    void note(std::string text) const { log.notes.push_back(std::move(text)); }
    void choose(const Option& option, std::string_view value) const {
        log.choices.insert_or_assign(options.key(option.key), std::string(value));
    }
    /// Such as "Try preconditioner.smoother.type=ilu0."
    [[nodiscard]] std::string advice(const Option& option, std::string_view value) const;
    /// Throws unless the method outside copes with a preconditioner that varies.
    void require_flexible(std::string_view what) const;
    [[nodiscard]] Surroundings child(std::string_view name) const {
        return {device, options.child(name), demands, log};
    }
};

template <class T>
struct SetupContext : Surroundings {
    const SystemMatrix<T>& matrix;
    const UserData<Wide<T>>& data;

    /// The unknowns of one node: as named, or else as the matrix has them. Throws if they do not divide its rows.
    [[nodiscard]] int node_size() const;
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
    OptionTable options{};  ///< relative to its scope, with an `Option::Kind::part` for each child
    OptionTable data{};     ///< the `problem` keys of the tables that it reads
    ForEachScalar<MakePreconditioner> make;
    PreconditionerTraits traits{};
    /// Adds the traits that depend on its options and its children.
    void (*adjust_traits)(const Scope& options, PreconditionerTraits& traits) = nullptr;
    std::string_view way_to_strengthen = "a stronger preconditioner.type";  ///< for a failure's advice
};

#define KRYLITE_DECLARE(name) PreconditionerKind name##_preconditioner();
KRYLITE_PRECONDITIONERS(KRYLITE_DECLARE)
#undef KRYLITE_DECLARE

PreconditionerKind kind_of(PreconditionerType type);
/// The keys of all kinds, relative to a preconditioner's scope.
OptionTable preconditioner_option_table();
OptionTable preconditioner_data_table();

/// Of the tree that the scope describes.
PreconditionerTraits traits_of(const Scope& options, PreconditionerType if_auto);

/// Makes `m` the preconditioner that the scope names. If it is there already, it takes the new values where it can.
template <class T>
void set_up(std::unique_ptr<Preconditioner<T>>& m, const SetupContext<T>& given, PreconditionerType if_auto);

}  // namespace krylite::KRYLITE_DEVICE
