#include "solvers/krylov/method.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option method_option{.key = "solver.method",
                               .default_value = "auto",
                               .words = "auto" KRYLITE_METHODS(KRYLITE_AS_WORD),
                               .help = "The Krylov method; auto chooses from the matrix and the preconditioner"};

std::vector<MethodKind> all_kinds() {
#define KIND(name) name##_method(),
    return {KRYLITE_METHODS(KIND)};
}

}  // namespace

OptionTable method_option_table() { return with_options_of(all_kinds(), {method_option}); }

MethodKind method_named(std::string_view name) { return kind_named(all_kinds(), name); }

}  // namespace krylite::KRYLITE_DEVICE
