#include "solvers/method.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option method_option{
    .key = "solver.method",
    .fallback = "auto",
    .words = "auto" KRYLITE_METHODS(KRYLITE_AS_WORD),
    .help = "The Krylov method; auto is cg for a symmetric matrix with a positive diagonal, and gmres otherwise"};

std::vector<MethodKind> all_kinds() {
#define KIND(name) name##_method(),
    return {KRYLITE_METHODS(KIND)};
}

}  // namespace

OptionTable method_option_table() { return with_options_of(all_kinds(), {method_option}); }

MethodKind choose_method(const Options& options, const std::function<bool()>& looks_definite) {
    if (!method_option.is(options, "auto")) return kind_named(all_kinds(), method_option.text(options));
    return looks_definite() ? cg_method() : gmres_method();
}

}  // namespace krylite::KRYLITE_DEVICE
