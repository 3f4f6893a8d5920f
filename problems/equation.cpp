#include "problems/equation.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace krylite::problems {
namespace {

using namespace keys;

OptionTable joined(std::initializer_list<OptionTable> tables) {
    OptionTable all;
    for (const OptionTable& table : tables) all.insert(all.end(), table.begin(), table.end());
    return all;
}

OptionTable general_keys() { return {discretisation, mesh, refine, exact}; }
OptionTable coefficient_keys() {
    return {diffusivity, velocity, convection, reaction, material::diffusivity, material::reaction};
}
OptionTable scalar_keys() { return {source, material::source, dirichlet, neumann, robin}; }
OptionTable elasticity_keys() {
    return joined({{young, poisson_ratio, body_force, plane},
                   {material::young, material::poisson_ratio, material::body_force, displacement},
                   {displacement_along.begin(), displacement_along.end()},
                   {traction, pressure}});
}

/// The first of the keys that differs from its default. A report's configuration sets them all.
std::optional<std::string> first_given(const Options& options, const OptionTable& table) {
    for (const Option& option : table) {
        for (const auto& [name, key] : named_keys(options, option)) return key;
        if (option.text(options) != option.default_value) return std::string(option.key);
    }
    return std::nullopt;
}

void refuse(const Options& options, const OptionTable& table, std::string_view need) {
    if (const auto key = first_given(options, table)) throw bad_input("{} needs {}", *key, need);
}

}  // namespace

OptionTable equation_option_table() {
    return joined({{equation},
                   general_keys(),
                   {dimensions, points[0], points[1], points[2], size, origin, periodic},
                   coefficient_keys(),
                   scalar_keys(),
                   elasticity_keys()});
}

std::map<std::string, std::string> named_keys(const Options& options, const Option& option) {
    constexpr std::string_view placeholder = "NAME";
    std::map<std::string, std::string> by_name;
    const std::size_t start = option.key.find(placeholder);
    if (start == std::string_view::npos) return by_name;
    const std::string_view before = option.key.substr(0, start);
    const std::string_view after = option.key.substr(start + placeholder.size());
    for (const auto& [key, value] : options.values()) {
        if (key.starts_with(before) && key.ends_with(after))
            by_name.emplace(key.substr(start, key.size() - start - after.size()), key);
    }
    return by_name;
}

bool uses_elements(const Options& options) {
    if (!discretisation.is(options, "auto")) return discretisation.is(options, "elements");
    return mesh.is_set(options) || equation.is(options, "elasticity");
}

void check_keys_apply(const Options& options) {
    if (!equation.is_set(options)) {
        refuse(options, joined({general_keys(), coefficient_keys(), scalar_keys(), elasticity_keys()}), equation.key);
        return;
    }
    if (!equation.is(options, "diffusion")) refuse(options, coefficient_keys(), "problem.equation: diffusion");
    if (equation.is(options, "elasticity")) {
        refuse(options, scalar_keys(),
               "problem.equation: diffusion; elasticity has displacement, traction and body_force");
        if (!uses_elements(options)) throw bad_input("elasticity needs {}: elements", discretisation.key);
    } else {
        refuse(options, elasticity_keys(), "problem.equation: elasticity");
    }
    if (uses_elements(options)) {
        refuse(options, {velocity, convection, periodic}, "finite differences, on problem.grid");
    } else {
        refuse(options, {mesh, material::diffusivity, material::reaction, material::source}, "elements on a mesh");
    }
}

bool is_model_problem(const Options& options) {
    return equation.is(options, "poisson") && !exact.is_set(options) && !first_given(options, scalar_keys());
}

Formula formula_of(const Options& options, std::string_view key, const std::vector<int>& sizes) {
    std::string text = options.get(key);
    if (text == "exact") {
        if (!exact.is_set(options)) throw bad_input("{} is exact, but {} is not given", key, exact.key);
        text = exact.text(options);
    }
    Formula formula(key, text);
    if (std::ranges::count(sizes, formula.size()) > 0 || (formula.size() <= 1 && formula.is_zero())) return formula;
    std::vector<std::string> counts;
    counts.reserve(sizes.size());
    for (const int count : sizes) counts.push_back(std::to_string(count));
    counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
    throw bad_input("{} takes {} value{} here, but {} has {}", key, one_of({counts.begin(), counts.end()}),
                    sizes.back() == 1 ? "" : "s", in_quotes(text), formula.size());
}

bool are_compatible(const Condition& a, const Condition& b, bool is_elastic) {
    const auto fixes_all = [](const Condition& c) { return c.kind == Condition::Kind::value && c.component < 0; };
    const bool is_repeated = a.kind == b.kind && a.component == b.component;
    return is_elastic && !is_repeated && !fixes_all(a) && !fixes_all(b);
}

std::vector<Condition> boundary_conditions(const Options& options, int dimensions) {
    using Kind = Condition::Kind;
    const bool is_elastic = equation.is(options, "elasticity");
    std::vector<Condition> all;
    const auto add = [&](const Option& option, Kind kind, int values, int component = -1) {
        for (const auto& [group, key] : named_keys(options, option)) {
            if (component >= dimensions) throw bad_input("{} needs three dimensions", key);
            Condition condition{group, kind, formula_of(options, key, {values}), component};
            for (const Condition& earlier : all) {
                if (earlier.group != group || are_compatible(earlier, condition, is_elastic)) continue;
                throw bad_input("{} and {} contradict each other; give one of them", earlier.formula.key(), key);
            }
            all.push_back(std::move(condition));
        }
    };
    add(dirichlet, Kind::value, 1);
    add(neumann, Kind::flux, 1);
    add(robin, Kind::robin, 2);
    add(displacement, Kind::value, dimensions);
    for (int axis = 0; axis < 3; ++axis) add(displacement_along[axis], Kind::value, 1, axis);
    add(traction, Kind::flux, dimensions);
    add(pressure, Kind::pressure, 1);
    if (all.empty() && !is_elastic) {
        all.push_back({std::string(rest_of_boundary), Kind::value, formula_of(options, exact.key)});
    }
    std::ranges::stable_partition(all, [](const Condition& one) { return one.group == rest_of_boundary; });
    return all;
}

}  // namespace krylite::problems
