// What the keys say about the equation, whatever its discretisation.
#pragma once

#include "problems/keys.hpp"

namespace krylite::problems {

/// The part of the boundary that no other condition names.
constexpr std::string_view rest_of_boundary = "rest";

OptionTable equation_option_table();

/// Of the keys for which one such as "problem.boundary.NAME.neumann" stands, those that are set, by their names.
std::map<std::string, std::string> named_keys(const Options& options, const Option& option);

bool uses_elements(const Options& options);

/// Throws if a key is given that this kind of problem would ignore.
void check_keys_apply(const Options& options);

/// Whether this is `poisson` with no data of its own. Then b is ones by differences, and f is 1 by elements.
bool is_model_problem(const Options& options);

/// Throws unless the list has one of the `sizes`. A lone zero fits any.
Formula formula_of(const Options& options, std::string_view key, const std::vector<int>& sizes = {1});

/// One of the keys under `problem.boundary`.
struct Condition {
    enum class Kind { value, flux, robin, pressure };

    std::string group;
    Kind kind;
    Formula formula;
    int component = -1;  ///< the one that a value fixes, or -1 for all
};

/// Whether one group can have both. A support along one axis leaves room for loads and for supports along the others.
bool are_compatible(const Condition& a, const Condition& b, bool is_elastic);

/// Those on the rest of the boundary come first. With none, diffusion has the exact solution there, or else zero.
std::vector<Condition> boundary_conditions(const Options& options, int dimensions);

}  // namespace krylite::problems
