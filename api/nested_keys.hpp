// Keys of a preconditioner within another, such as "preconditioner.fields.0.smoother.omega".
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/option.hpp"

namespace krylite {

constexpr std::string_view preconditioner_section = "preconditioner";
/// Each part may take two levels of YAML, and a report's configuration must stay within YAML's limit of nesting.
constexpr int deepest_part = 6;

/// A key, cut after the innermost part that it names.
struct NestedKey {
    std::string_view scope;  ///< "preconditioner.fields.0.smoother", or "preconditioner" outside all parts
    std::string_view rest;   ///< ".omega"; empty if the key is the part itself
    int depth = 0;           ///< the number of parts in the scope

    /// "preconditioner.omega"
    [[nodiscard]] std::string declared() const { return std::string(preconditioner_section).append(rest); }
};

/// Nothing for a key outside `preconditioner`.
std::optional<NestedKey> nested_key(std::string_view key);

/// Whether parts take this declared key too.
bool serves_parts(std::string_view key);

/// Of a part's declaration: ".smoother", or ".fields" for "preconditioner.fields.N".
std::string_view part_name(const Option& part);
inline bool is_numbered(const Option& part) { return part.key.ends_with(".N"); }

/// Why a key within parts cannot exist, whatever the spelling of its end.
std::optional<std::string> nesting_fault(const NestedKey& key);

}  // namespace krylite
