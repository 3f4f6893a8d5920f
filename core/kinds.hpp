// What the registries of methods, preconditioners and coarsenings share.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

#include "core/option.hpp"
#include "core/scalar.hpp"

namespace krylite {

/// One function for each scalar type.
template <template <class> class Function>
struct ForEachScalar {
    std::tuple<Function<double>, Function<Complex<double>>, Function<float>, Function<Complex<float>>> functions;

    /// Takes a generic lambda.
    template <class Generic>
    ForEachScalar(Generic generic) : functions(generic, generic, generic, generic) {}

    template <class T>
    [[nodiscard]] Function<T> for_scalar() const {
        return std::get<Function<T>>(functions);
    }
};

/// `table`, and then each option that the kinds list under `member`, once.
template <class Kinds, class Kind>
OptionTable with_options_of(const Kinds& kinds, OptionTable Kind::* member, OptionTable table) {
    for (const auto& make_kind : kinds) {
        const Kind kind = make_kind();
        for (const Option& option : kind.*member) {
            if (std::ranges::find(table, option.key, &Option::key) == table.end()) table.push_back(option);
        }
    }
    return table;
}

}  // namespace krylite

#define KRYLITE_AS_ENUMERATOR(name) name,
#define KRYLITE_AS_WORD(name) "|" #name
