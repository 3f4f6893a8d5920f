// Any bytes must give a valid result or an `Error`. KRYLITE_PARSER names the parser.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "api/option_table.hpp"
#include "core/error.hpp"
#include "core/host_memory.hpp"
#include "core/module.hpp"
#include "io/matrix/harwell_boeing.hpp"
#include "io/matrix/market/matrix_market.hpp"
#include "io/matrix/matrix_file.hpp"
#include "io/matrix/plain_text.hpp"
#include "io/mesh/gmsh.hpp"
#include "problems/formula.hpp"

// In place of the rest of the library: a small machine, and one key of each kind.
namespace krylite {

std::size_t available_host_bytes(const std::filesystem::path&) { return 0; }

void* module_symbol(const char* /*file*/, const char* symbol) { return dlsym(RTLD_DEFAULT, symbol); }

OptionTable solver_option_table() {
    return {{.key = "device", .kind = Option::Kind::device, .default_value = "auto", .help = ""},
            {.key = "solver.method", .default_value = "auto", .words = "auto|cg|gmres", .help = ""},
            {.key = "preconditioner.type", .default_value = "auto", .words = "auto|amg", .help = ""},
            {.key = "preconditioner.smoother", .kind = Option::Kind::part, .default_value = "", .help = ""},
            {.key = "preconditioner.fields.N", .kind = Option::Kind::part, .default_value = "", .help = ""},
            {.key = "solver.rtol", .kind = Option::Kind::real, .default_value = "1e-8", .help = ""}};
}
OptionTable problem_option_table() {
    return {{.key = "problem.matrix", .kind = Option::Kind::path, .default_value = "", .help = ""},
            {.key = "problem.mirror", .kind = Option::Kind::boolean, .default_value = "false", .help = ""},
            {.key = "problem.boundary.NAME.robin", .default_value = "", .words = problems::formula_word, .help = ""},
            {.key = "problem.grid.points", .kind = Option::Kind::integer, .default_value = "1", .help = ""}};
}
OptionTable output_option_table() { return {}; }

}  // namespace krylite

namespace krylite::io {
namespace {

void expect(bool holds) {
    if (!holds) std::abort();
}

template <class T>
void check(const Dense<T>& a) {
    expect(a.rows >= 0 && a.columns >= 0 && a.value.size() == static_cast<std::size_t>(a.rows) * a.columns);
    expect(std::all_of(a.value.begin(), a.value.end(), is_finite));
}

template <class T>
void check(const Csr<T>& a) {
    expect(a.rows >= 0 && a.columns >= 0 && a.row_start.size() == static_cast<std::size_t>(a.rows) + 1);
    expect(a.row_start[0] == 0 && a.nonzeros() == std::ssize(a.column) && a.nonzeros() == std::ssize(a.value));
    expect(std::all_of(a.value.begin(), a.value.end(), is_finite));
    for (Index row = 0; row < a.rows; ++row) {
        expect(a.row_start[row] <= a.row_start[row + 1]);
        Index previous = -1;
        for (Offset k = a.row_start[row]; k < a.row_start[row + 1]; previous = a.column[k++]) {
            expect(a.column[k] > previous && a.column[k] < a.columns);
        }
    }
}

template <class... Kinds>
void check(const std::variant<Kinds...>& any) {
    std::visit([](const auto& one) { check(one); }, any);
}

void check(const problems::Mesh& mesh) {
    expect(mesh.cells() > 0);
    const problems::NodeLists cells_at = problems::cells_at_nodes(mesh);
    for (Index node = 0; node < mesh.nodes(); ++node) expect(!cells_at[node].empty());
    for (Index cell = 0; cell < mesh.cells(); ++cell) expect(mesh.measure(mesh.cell(cell)) > 0);
    for (const problems::Group& group : mesh.groups) {
        for (const Index member : group.members)
            expect(!problems::cells_holding(mesh, cells_at, mesh.element(group.dimensions, member)).empty());
    }
    const std::vector<Index> faces = problems::boundary_faces(mesh, cells_at);
    for (std::size_t i = 0; i < faces.size(); i += mesh.dimensions)
        expect(problems::cells_holding(mesh, cells_at, problems::Nodes(faces).subspan(i, mesh.dimensions)).size() == 1);
}

void parse_yaml(std::string_view bytes) {
    static const int file = memfd_create("config", 0);
    expect(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
    Options::from_file(fmt::format("/proc/self/fd/{}", file));
}

FileContents parse_text(InputFile& file, std::size_t size) {
    return size % 2 == 0 ? read_text_matrix(file) : FileContents{read_text_vectors(file)};
}

void parse(std::string_view parser, std::string_view bytes) {
    if (parser == "yaml") return parse_yaml(bytes);
    InputFile file("file", bytes);
    if (parser == "gmsh") return check(read_gmsh(file));
    const auto values = static_cast<PetscValues>(bytes.size() % 5);
    const FileContents contents = parser == "matrix_market"    ? read_matrix_market(file)
                                  : parser == "harwell_boeing" ? read_harwell_boeing(file)
                                  : parser == "petsc"          ? read_petsc_binary(file, values)
                                  : parser == "text"           ? parse_text(file, bytes.size())
                                                               : read_contents(file, Wanted::matrix, values);
    check(contents.first);
    if (contents.rhs) check(*contents.rhs);
    if (contents.guess) check(*contents.guess);
}

}  // namespace
}  // namespace krylite::io

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    static const char* const parser = std::getenv("KRYLITE_PARSER");
    try {
        krylite::io::parse(parser != nullptr ? parser : "any", {bytes, size});
    } catch (const krylite::Error& error) {
        krylite::io::expect(*error.what() != 0);
    }
    return 0;
}
