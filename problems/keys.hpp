// The keys that describe a differential equation. Finite differences and elements read the same ones.
#pragma once

#include "core/option.hpp"
#include "problems/formula.hpp"

namespace krylite::problems::keys {

constexpr Option formula(std::string_view key, std::string_view default_value, std::string_view help,
                         std::string_view words = formula_word) {
    return {.key = key, .default_value = default_value, .words = words, .help = help};
}

constexpr Option equation{.key = "problem.equation",
                          .default_value = "",
                          .words = "poisson|diffusion|elasticity",
                          .help = "An equation on problem.grid or problem.mesh, in place of problem.matrix"};
constexpr Option discretisation{.key = "problem.discretisation",
                                .default_value = "auto",
                                .words = "auto|differences|elements",
                                .help = "auto takes linear elements for a mesh or for elasticity"};
constexpr Option mesh{.key = "problem.mesh",
                      .kind = Option::Kind::path,
                      .default_value = "",
                      .help = "A Gmsh mesh, MSH 2.2 or 4.1, in place of problem.grid"};
constexpr Option refine{.key = "problem.refine",
                        .kind = Option::Kind::integer,
                        .default_value = "0",
                        .high = 30,
                        .help = "How often to halve every edge of the mesh or the grid"};
constexpr Option exact = formula("problem.exact", "", "The exact solution, against which the errors are reported");

constexpr Option diffusivity =
    formula("problem.diffusivity", "1",
            "K in -div(K grad u) + v . grad u + c u = f: one value, one for each axis, or a tensor row by row");
constexpr Option velocity = formula("problem.velocity", "0", "v, with one value for each axis");
constexpr Option convection{.key = "problem.convection",
                            .default_value = "upwind",
                            .words = "upwind|central",
                            .help = "The differences for v . grad u: upwind has order 1, and central may oscillate"};
constexpr Option reaction = formula("problem.reaction", "0", "c, the factor of u");
constexpr Option source = formula("problem.source", "", "f, the source for each unit of volume");

constexpr Option young = formula("problem.young", "", "Young's modulus");
constexpr Option poisson_ratio = formula("problem.poisson_ratio", "0.3", "Poisson's ratio");
constexpr Option body_force = formula("problem.body_force", "0", "The force on each unit of volume, by axis");
constexpr Option plane{.key = "problem.plane",
                       .default_value = "strain",
                       .words = "strain|stress",
                       .help = "Elasticity in two dimensions: strain for a long body, stress for a thin plate"};

namespace material {
constexpr Option diffusivity = formula("problem.materials.NAME.diffusivity", "", "K in the group of cells NAME");
constexpr Option reaction = formula("problem.materials.NAME.reaction", "", "c in that group");
constexpr Option source = formula("problem.materials.NAME.source", "", "f in that group");
constexpr Option young = formula("problem.materials.NAME.young", "", "Young's modulus in that group");
constexpr Option poisson_ratio = formula("problem.materials.NAME.poisson_ratio", "", "Poisson's ratio in that group");
constexpr Option body_force = formula("problem.materials.NAME.body_force", "", "The body force in that group");
}  // namespace material

constexpr Option dirichlet =
    formula("problem.boundary.NAME.dirichlet", "",
            "u on NAME, which is a group of the mesh, a side from xmin to zmax, or rest", "exact|FORMULA");
constexpr Option neumann = formula("problem.boundary.NAME.neumann", "", "The inward flux g in n . K grad u = g");
constexpr Option robin = formula("problem.boundary.NAME.robin", "", "The pair a, g in n . K grad u + a u = g");
constexpr Option displacement =
    formula("problem.boundary.NAME.displacement", "", "A support that gives every component", "exact|FORMULA");
constexpr std::array<Option, 3> displacement_along{
    formula("problem.boundary.NAME.displacement_x", "", "A support that gives the x component alone"),
    formula("problem.boundary.NAME.displacement_y", "", "A support that gives the y component alone"),
    formula("problem.boundary.NAME.displacement_z", "", "A support that gives the z component alone")};
constexpr Option traction = formula("problem.boundary.NAME.traction", "", "The force on each unit of area, by axis");
constexpr Option pressure = formula("problem.boundary.NAME.pressure", "", "The same along the inward normal");

constexpr Option dimensions{.key = "problem.grid.dimensions",
                            .kind = Option::Kind::integer,
                            .default_value = "3",
                            .low = 1,
                            .high = 3,
                            .help = "The number of space dimensions of the box"};
constexpr std::array<Option, 3> points{
    Option{.key = "problem.grid.points",
           .kind = Option::Kind::integer,
           .default_value = "32",
           .low = 1,
           .help = "The interior grid points along x. The other axes get the nearest spacing that fits"},
    Option{.key = "problem.grid.points_y",
           .kind = Option::Kind::integer,
           .default_value = "",
           .low = 1,
           .help = "The interior grid points along y, for another spacing"},
    Option{.key = "problem.grid.points_z",
           .kind = Option::Kind::integer,
           .default_value = "",
           .low = 1,
           .help = "The interior grid points along z, for another spacing"}};
constexpr Option size = formula("problem.grid.size", "1", "The box's length: one for all axes, or one for each");
constexpr Option origin = formula("problem.grid.origin", "0", "The box's lowest corner, likewise");
constexpr Option periodic{.key = "problem.grid.periodic",
                          .default_value = "none",
                          .words = "none|x|y|z|xy|xz|yz|xyz",
                          .help = "The axes along which finite differences wrap round"};

}  // namespace krylite::problems::keys
