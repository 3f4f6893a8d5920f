#include "precond/preconditioner.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr Option type_option{.key = "preconditioner.type",
                             .fallback = "auto",
                             .words = "auto" KRYLITE_PRECONDITIONERS(KRYLITE_AS_WORD),
                             .help = "The preconditioner; auto is jacobi"};

std::vector<PreconditionerKind> all_kinds() {
#define KIND(name) name##_preconditioner(),
    return {KRYLITE_PRECONDITIONERS(KIND)};
}

}  // namespace

OptionTable preconditioner_option_table() { return with_options_of(all_kinds(), {type_option}); }

PreconditionerKind choose_preconditioner(const Options& options) {
    return kind_named(all_kinds(), type_option.is(options, "auto") ? "jacobi" : type_option.text(options));
}

}  // namespace krylite::KRYLITE_DEVICE
