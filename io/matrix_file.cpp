#include "io/matrix_file.hpp"

#include "core/error.hpp"
#include "io/harwell_boeing.hpp"
#include "io/matrix_forms.hpp"
#include "io/matrix_market.hpp"
#include "io/npy.hpp"
#include "io/npz.hpp"
#include "io/plain_text.hpp"
#include "io/text.hpp"

namespace krylite::io {
namespace {

constexpr std::size_t telling_bytes = 4096;

/// Nothing, unless the file's start tells its format.
std::optional<FileContents> read_marked(InputFile& file, PetscValues petsc_values) {
    const std::string_view start = file.peek(telling_bytes);
    if (is_matrix_market(start)) return read_matrix_market(file);
    if (is_petsc_binary(start)) return read_petsc_binary(file, petsc_values);
    if (is_npy(start)) return FileContents{read_npy(file)};
    if (is_harwell_boeing(start)) return read_harwell_boeing(file);
    return std::nullopt;
}

/// The SuiteSparse collection packs NAME/NAME.mtx with NAME_b.mtx, and with extras such as NAME_coord.mtx.
FileContents read_archive(InputFile& file, PetscValues petsc_values) {
    std::optional<FileContents> matrix;
    std::optional<FileContents> rhs;
    std::string matrix_stem;
    std::string rhs_stem;
    for (; !file.member().empty(); file.next_member()) {
        const std::string stem = file.member().stem().string();
        const std::string folder = file.member().parent_path().filename().string();
        const bool is_extra = !folder.empty() && stem.starts_with(folder + '_');
        const bool is_rhs = is_extra ? stem == folder + "_b" : stem.ends_with("_b") && stem != folder;
        if (is_extra && !is_rhs) continue;
        std::optional<FileContents> contents = read_marked(file, petsc_values);
        if (!contents) continue;
        std::optional<FileContents>& place = is_rhs ? rhs : matrix;
        std::string& earlier = is_rhs ? rhs_stem : matrix_stem;
        if (place) {
            throw bad_input("{}: the archive also holds {}; unpack it, and name the file that you mean", file.name(),
                            in_quotes(earlier));
        }
        place = std::move(contents);
        earlier = stem;
    }
    if (!matrix) throw bad_input("{}: the archive holds no matrix, such as NAME/NAME.mtx", file.name());
    if (!rhs || rhs_stem != matrix_stem + "_b") return std::move(*matrix);
    try {
        matrix->rhs = as_vectors(std::move(rhs->first), fmt::format("{}({})", file.name(), printable(rhs_stem)));
    } catch (const Error& error) {
        matrix->notes.push_back(fmt::format("{}; it is not used as the right-hand side", error.what()));
    }
    return std::move(*matrix);
}

}  // namespace

FileContents read_contents(InputFile& file, Wanted wanted, PetscValues petsc_values) {
    if (file.member().extension() == ".npy") return read_npz(file);
    if (!file.member().empty()) return read_archive(file, petsc_values);
    if (std::optional<FileContents> contents = read_marked(file, petsc_values)) return std::move(*contents);
    const std::string_view start = file.peek(telling_bytes);
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
        throw bad_input("{}:1: the text is in UTF-16; save it as UTF-8", file.name());
    }
    if (start.find('\0') != std::string_view::npos) {
        throw bad_input("{}: unknown format: it is not text, PETSc binary, .npy, .npz or an archive", file.name());
    }
    return wanted == Wanted::matrix ? read_text_matrix(file) : FileContents{read_text_vectors(file)};
}

MatrixFile as_matrix(FileContents contents) {
    return {as_sparse(std::move(contents.first)), std::move(contents.rhs), std::move(contents.notes),
            std::move(contents.guess)};
}

MatrixFile read_matrix(const std::filesystem::path& path, PetscValues petsc_values) {
    InputFile file(path);
    return as_matrix(read_contents(file, Wanted::matrix, petsc_values));
}

VectorFile read_vectors(const std::filesystem::path& path, PetscValues petsc_values) {
    InputFile file(path);
    FileContents contents = read_contents(file, Wanted::vectors, petsc_values);
    if (contents.rhs) return {std::move(*contents.rhs), std::move(contents.notes)};
    return {as_vectors(std::move(contents.first), file.name()), std::move(contents.notes)};
}

}  // namespace krylite::io
