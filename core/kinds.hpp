// What the registries of methods and preconditioners share.
#pragma once

#include <algorithm>
#include <string_view>
#include <tuple>
#include <vector>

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

template <class Kind>
Kind kind_named(const std::vector<Kind>& kinds, std::string_view name) {
    return *std::ranges::find(kinds, name, &Kind::name);
}

/// `table`, and then each option of the kinds once.
template <class Kind>
OptionTable with_options_of(const std::vector<Kind>& kinds, OptionTable table) {
    for (const Kind& kind : kinds) {
        for (const Option& option : kind.options) {
            if (std::ranges::find(table, option.key, &Option::key) == table.end()) table.push_back(option);
        }
    }
    return table;
}

}  // namespace krylite

#define KRYLITE_AS_WORD(name) "|" #name
