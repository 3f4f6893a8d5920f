#include "solvers/krylov/method.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

#define KIND(name) name##_method,
constexpr std::array kinds{KRYLITE_METHODS(KIND)};

}  // namespace

MethodKind kind_of(MethodType type) { return kinds[std::size_t(type)](); }

OptionTable method_option_table() { return with_options_of(kinds, &MethodKind::options, {method_option}); }

}  // namespace krylite::KRYLITE_DEVICE
