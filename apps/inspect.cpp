#include "apps/input.hpp"
#include "apps/inspect/sparsity_picture.hpp"
#include "apps/inspect/storage_json.hpp"
#include "apps/layout_table.hpp"
#include "apps/run/outputs.hpp"
#include "apps/run/problem.hpp"
#include "apps/standard_streams.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/endings.hpp"
#include "io/output_file.hpp"
#include "io/packer.hpp"
#include "problems/keys.hpp"

namespace krylite::app {
namespace {

std::string symmetry_text(const Statistics& found) {
    const SymmetryFindings& symmetry = found.symmetry;
    if (found.rows != found.columns) return "not square";
    std::string values = symmetry.exact ? "exactly symmetric" : symmetry.nearly ? "symmetric to 1e-12" : "unsymmetric";
    if (found.complex && symmetry.hermitian)
        values = symmetry.nearly ? values + " and Hermitian" : "Hermitian to 1e-12";
    return fmt::format("pattern {}, values {}", symmetry.pattern ? "symmetric" : "unsymmetric", values);
}

void print_histogram(const Statistics& found) {
    for (const LengthBin& bin : found.histogram) {
        const std::string lengths = bin.shortest == bin.longest ? std::to_string(bin.shortest)
                                                                : fmt::format("{} to {}", bin.shortest, bin.longest);
        const auto bar = std::size_t(bin.rows > 0 ? std::ceil(40.0 * bin.rows / found.rows) : 0);
        fmt::print("{:>24} {:>10} {}\n", lengths, bin.rows, std::string(bar, '#'));
    }
}

void print_statistics(const Statistics& found) {
    fmt::print("size         {} x {}, {} non-zeros, {}\n", found.rows, found.columns, found.nonzeros,
               found.complex ? "complex" : "real");
    fmt::print("fill ratio   {:.3g}%\n", 100 * found.fill_ratio);
    fmt::print("compression  {:.4g} (dense bytes over CSR bytes)\n", found.compression_ratio);
    fmt::print("row lengths  {} to {}, mean {:.4g}\n", found.shortest_row, found.longest_row, found.mean_row);
    print_histogram(found);
    fmt::print("imbalance    {:.4g} (longest row over mean)\n", found.imbalance);
    fmt::print("bandwidth    {} below the diagonal, {} above\n", found.lower_bandwidth, found.upper_bandwidth);
    fmt::print("symmetry     {}\n", symmetry_text(found));
    fmt::print("diagonal     dominant in {} of {} rows, strictly in {}; zero in {}\n", found.dominance.weak_rows,
               found.rows, found.dominance.strict_rows, found.dominance.zero_diagonals);
    fmt::print("block size   {}\n", found.block_size);
}

void print_mesh(const problems::Mesh& mesh) {
    constexpr std::array<std::string_view, 4> shapes{"points", "lines", "triangles", "tetrahedra"};
    constexpr std::array<std::string_view, 4> measures{"count", "length", "area", "volume"};
    const auto [low, high] = mesh.bounds();
    fmt::print("size         {} nodes, {} {}\n", mesh.nodes(), mesh.cells(), shapes[mesh.dimensions]);
    fmt::print("{:<12} {:g}\n", measures[mesh.dimensions], mesh.measure());
    fmt::print("bounds       {} to {}\n", text_of(low), text_of(high));
    fmt::print("mesh width   {:.4g} (the longest edge)\n", mesh.longest_edge());
    for (const problems::Group& group : mesh.groups) {
        fmt::print("group {:<6} {:<16} {} {}, {} {:g}\n", group.number, printable(group.name), group.members.size(),
                   shapes[group.dimensions], measures[group.dimensions], mesh.measure(group));
    }
    for (const std::string& note : mesh.notes) fmt::print("note         {}\n", note);
}

Exit inspect_mesh(const Options& options, const InspectArguments& arguments) {
    if (!arguments.picture.empty()) throw bad_input("--picture draws a matrix, so a mesh needs problem.equation");
    const problems::Mesh mesh = load_mesh(options);
    if (arguments.json) {
        fmt::print("{}", mesh_json(mesh));
    } else {
        print_mesh(mesh);
    }
    return Exit::success;
}

}  // namespace

Exit inspect(const InspectArguments& arguments) {
    const Options options = configure(arguments);
    if (problems::keys::mesh.is_set(options) && !problems::keys::equation.is_set(options))
        return inspect_mesh(options, arguments);
    const bool draws = !arguments.picture.empty();
    if (draws) {
        check_outputs({{arguments.picture, "--picture"}}, options, arguments.input);
        io::check_ending(arguments.picture, ".svg", "--picture");
        if (arguments.json) check_room_for_json({arguments.picture});
    }
    const Context context(options.get("device"));
    AnyCsr matrix = load_and_tell_notes(options);
    const std::string picture = draws ? sparsity_picture(matrix) : "";
    const Inspection inspection = inspect(context, std::move(matrix), options);
    if (draws) {
        io::OutputFile file(arguments.picture);
        io::write_packed(file, picture);
        const bool is_output_taken = takes_standard_output({arguments.picture});
        file.commit();
        if (is_output_taken) print_elsewhere({arguments.picture});
    }
    if (arguments.json) {
        fmt::print("{}", inspection_json(inspection));
        return Exit::success;
    }
    print_statistics(inspection.statistics);
    fmt::print("device       {} ({})\n", context.name(), context.hardware());
    if (draws) fmt::print("wrote        {}\n", arguments.picture);
    print_layouts(inspection.layouts, "", [](std::size_t) { return ""; });
    return Exit::success;
}

}  // namespace krylite::app
