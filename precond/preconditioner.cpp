#include "precond/preconditioner.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option type_option{.key = "preconditioner.type",
                             .default_value = "auto",
                             .words = "auto" KRYLITE_PRECONDITIONERS(KRYLITE_AS_WORD) "|user:NAME",
                             .help =
                                 "The preconditioner; auto chooses from the matrix, and moves to a stronger one if the "
                                 "solve stalls. user is your own, through the library"};

std::vector<PreconditionerKind> all_kinds() {
#define KIND(name) name##_preconditioner(),
    return {KRYLITE_PRECONDITIONERS(KIND)};
}

}  // namespace

OptionTable preconditioner_option_table() { return with_options_of(all_kinds(), {type_option}); }

PreconditionerKind preconditioner_named(std::string_view name) { return kind_named(all_kinds(), name); }

}  // namespace krylite::KRYLITE_DEVICE
