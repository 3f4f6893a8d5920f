#include "problems/elements/elements.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "problems/box.hpp"
#include "problems/elements/hinges.hpp"
#include "problems/elements/physics.hpp"
#include "problems/elements/seams.hpp"
#include "problems/mesh/meshing.hpp"

namespace krylite::problems {
namespace {

/// Grundmann and Möller's rule of degree 5, as shares and weights. The square of an error is close to a quartic.
std::vector<std::pair<Shares, double>> error_rule(int dimensions) {
    const auto factorial = [](int n) { return std::tgamma(n + 1); };
    std::vector<std::pair<Shares, double>> rule;
    for (int code = 0; code < 81; ++code) {
        const std::array<int, 4> steps{code % 3, code / 3 % 3, code / 9 % 3, code / 27};
        const int level = 2 - steps[0] - steps[1] - steps[2] - steps[3];
        if (level < 0 || code >= std::pow(3, dimensions + 1)) continue;
        const double parts = 5 + dimensions - 2 * level;
        Shares shares{};
        for (int a = 0; a <= dimensions; ++a) shares[a] = (2 * steps[a] + 1) / parts;
        rule.emplace_back(shares, (level == 1 ? -1 : 1) * std::pow(parts, 5) * factorial(dimensions) /
                                      (16 * factorial(level) * factorial(5 + dimensions - level)));
    }
    return rule;
}

Mesh checked_file(const Options& options, Mesh mesh) {
    const std::string name = keys::mesh.text(options);
    if (mesh.is_periodic) {
        throw bad_input(
            "{}: the mesh has a $Periodic section, but elements cannot tie periodic sides; use {} on a box, or remove "
            "the section if the sides are not meant to be tied",
            name, keys::periodic.key);
    }
    check_flat(mesh, name);
    check_no_seams(options, mesh);
    return mesh;
}

Mesh checked_mesh(const Options& options, std::optional<Mesh> from_file) {
    Mesh mesh = from_file ? refined(checked_file(options, std::move(*from_file)), options) : box_mesh(grid_of(options));
    if (keys::equation.is(options, "elasticity")) check_index_limit(1.0 * mesh.nodes() * mesh.dimensions, "unknowns");
    return mesh;
}

class Elements final : public Discretisation {
public:
    Elements(const Options& options, std::optional<Mesh> from_file)
        : mesh_(checked_mesh(options, std::move(from_file))),
          cells_at_(cells_at_nodes(mesh_)),
          physics_(keys::equation.is(options, "elasticity") ? Physics(Elasticity(options, mesh_))
                                                            : Physics(Diffusion(options, mesh_))),
          components_(is_elastic() ? mesh_.dimensions : 1),
          exact_(formula_of(options, keys::exact.key, {components_})),
          conditions_(place_conditions(options, mesh_, cells_at_)),
          supports_(mesh_, components_, conditions_) {
        if (!is_elastic()) return;
        supports_.check_bodies_are_held(mesh_);
        check_no_hinges(mesh_, cells_at_, supports_);
    }

    [[nodiscard]] FileContents system() const override {
        Assembler assembler(mesh_, cells_at_, supports_);
        const auto as_kernel = [](const auto& physics) { return Assembler::Kernel(physics); };
        assembler.add(mesh_.elements[mesh_.dimensions], mesh_.dimensions + 1, std::visit(as_kernel, physics_));
        for (const PlacedCondition& condition : conditions_) {
            if (condition.kind == Condition::Kind::value) continue;
            const Patch& patch = condition.patches.back();
            assembler.add(patch.nodes, patch.corners, boundary_kernel(condition, mesh_, cells_at_));
        }
        FileContents contents = assembler.finish();
        contents.notes = mesh_.notes;
        return contents;
    }

    [[nodiscard]] Dense<double> coordinates() const override {
        if (!is_elastic()) return {};
        Dense<double> by_node{components_, mesh_.nodes(), {}};
        for (const Point& point : mesh_.points)
            by_node.value.insert(by_node.value.end(), point.begin(), point.begin() + components_);
        return by_node;
    }

    [[nodiscard]] double mesh_width() const override { return mesh_.longest_edge(); }

    [[nodiscard]] Errors errors(std::span<const double> x) const override {
        const auto rule = error_rule(mesh_.dimensions);
        return sum_errors(mesh_.cells(), floats(), [&](Index begin, Index end, ErrorSums& sums) {
            const Formula exact = exact_;
            const auto size_of = [&](const Point& value, const Point& at) {
                const Point error = value - Point{exact(at, 0), exact(at, 1), exact(at, 2)};
                return is_elastic() ? length(error) : error[0];
            };
            for (Index cell = begin; cell < end; ++cell) {
                const Nodes nodes = mesh_.cell(cell);
                const Simplex simplex(mesh_, nodes);
                Simplex solution = simplex;  // with the values in place of the corners
                for (int a = 0; a < simplex.corners; ++a) {
                    solution.point[a] = value_at(nodes[a], x);
                    if (cells_at_[nodes[a]][0] == cell) sums.sample(size_of(solution.point[a], simplex.point[a]));
                }
                for (const auto& [shares, weight] : rule)
                    sums.integrate(weight * simplex.measure, size_of(solution.at(shares), simplex.at(shares)));
            }
        });
    }

    [[nodiscard]] SolutionFields fields(std::span<const double> x) const override {
        const int shown = is_elastic() ? 3 : 1;  // ParaView warps only by vectors of three
        std::vector<Field> at_nodes{{is_elastic() ? "displacement" : "u", shown}};
        if (exact_.size() > 0) at_nodes.push_back({"exact", shown});
        for (Index node = 0; node < mesh_.nodes(); ++node) {
            for (int i = 0; i < shown; ++i) {
                at_nodes[0].value.push_back(value_at(node, x)[i]);
                if (exact_.size() > 0) at_nodes[1].value.push_back(exact_(mesh_.points[node], i));
            }
        }
        if (!is_elastic()) return {&mesh_, std::move(at_nodes)};
        return {&mesh_, std::move(at_nodes), std::get<Elasticity>(physics_).stresses(mesh_, x)};
    }

private:
    using Physics = std::variant<Diffusion, Elasticity>;

    [[nodiscard]] bool is_elastic() const { return std::holds_alternative<Elasticity>(physics_); }

    /// Whether adding a constant to a solution gives another.
    [[nodiscard]] bool floats() const {
        return !is_elastic() && !std::get<Diffusion>(physics_).has_reaction() &&
               std::ranges::all_of(conditions_, [](const Condition& c) { return c.kind == Condition::Kind::flux; });
    }

    [[nodiscard]] Point value_at(Index node, std::span<const double> x) const {
        Point value{};
        for (int i = 0; i < components_; ++i) value[i] = x[node * components_ + i];
        return value;
    }

    Mesh mesh_;
    NodeLists cells_at_;
    Physics physics_;
    int components_;
    Formula exact_;
    std::vector<PlacedCondition> conditions_;
    Supports supports_;
};

}  // namespace

std::unique_ptr<Discretisation> linear_elements(Options options, std::optional<Mesh> from_file) {
    if (is_model_problem(options)) options.set(keys::source.key, 1);
    return std::make_unique<Elements>(options, std::move(from_file));
}

}  // namespace krylite::problems
