#include "io/matrix/matrix_file.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/matrix/foreign_formats.hpp"
#include "io/matrix/harwell_boeing.hpp"
#include "io/matrix/market/matrix_market.hpp"
#include "io/matrix/matrix_forms.hpp"
#include "io/matrix/npy.hpp"
#include "io/matrix/npz.hpp"
#include "io/matrix/octave_text.hpp"
#include "io/matrix/plain_text.hpp"

namespace krylite::io {
namespace {

constexpr std::size_t telling_bytes = 4096;

/// Nothing, unless the file's start tells its format.
std::optional<FileContents> read_marked(InputFile& file, PetscValues petsc_values) {
    const std::string_view start = file.peek(telling_bytes);
    if (is_matrix_market(start)) return read_matrix_market(file);
    if (is_petsc_binary(start)) return read_petsc_binary(file, petsc_values);
    if (is_npy(start)) return FileContents{read_npy(file)};
    if (is_octave_text(start)) return read_octave_text(file);
    if (is_harwell_boeing(start)) return read_harwell_boeing(file);
    return std::nullopt;
}

FileContents read_unmarked(InputFile& file, Wanted wanted) {
    const std::string_view start = file.peek(telling_bytes);
    if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
        throw bad_input("{}:1: the text is in UTF-16; save it as UTF-8", file.name());
    }
    refuse_foreign_format(start, file.name(), wanted == Wanted::matrix);
    if (start.find('\0') != std::string_view::npos) {
        throw bad_input("{}: unknown format: it is not text, PETSc binary, .npy, .npz or an archive", file.name());
    }
    return wanted == Wanted::matrix ? read_text_matrix(file) : FileContents{read_text_vectors(file)};
}

/// A file that is no archive, or one member.
FileContents read_single(InputFile& file, Wanted wanted, PetscValues petsc_values) {
    std::optional<FileContents> marked = read_marked(file, petsc_values);
    FileContents contents = marked ? std::move(*marked) : read_unmarked(file, wanted);
    file.skip_to_end();
    return contents;
}

/// NAME for a member that is named as the right-hand side of NAME, and empty for one that is just "b" or "rhs".
std::optional<std::string> owner_of_rhs(const std::string& stem) {
    for (const std::string_view word : {"b", "rhs", "rhs1"}) {
        if (stem == word) return "";
        if (stem.ends_with(fmt::format("_{}", word))) return stem.substr(0, stem.size() - word.size() - 1);
    }
    return std::nullopt;
}

/// A member that is named like a right-hand side.
struct RhsMember {
    std::string name;
    std::string owner;
    std::optional<VectorFile> contents{};
    std::string fault{};  ///< why there are no contents
};

RhsMember read_rhs_member(InputFile& file, std::string owner, PetscValues petsc_values) {
    RhsMember member{file.name(), std::move(owner)};
    try {
        FileContents contents = read_single(file, Wanted::vectors, petsc_values);
        member.contents = {as_vectors(std::move(contents.first), member.name), std::move(contents.notes)};
    } catch (const Error& error) {
        if (error.fault() != Fault::bad_input) throw;
        member.fault = error.what();
    }
    return member;
}

/// Gives the matrix the one member that is surely its right-hand side, or else the reason why none is.
void attach_rhs(FileContents& matrix, const std::string& stem, std::vector<RhsMember> members) {
    const auto is_foreign = [&](const RhsMember& member) { return !member.owner.empty() && member.owner != stem; };
    if (members.empty()) return;
    if (std::ranges::all_of(members, is_foreign)) {
        if (matrix.rhs) return;
        matrix.rhs_remarks.fault =
            fmt::format("{}: it may be the right-hand side, but is not named after the matrix {}", members[0].name,
                        in_quotes(stem));
        return;
    }
    std::erase_if(members, is_foreign);
    matrix.rhs.reset();
    RhsMember& rhs = members[0];
    if (members.size() > 1) {
        matrix.rhs_remarks.fault = fmt::format("{} and {} may each be the right-hand side", rhs.name, members[1].name);
    } else if (!rhs.contents) {
        matrix.rhs_remarks.fault = rhs.fault;
    } else if (const auto [rows, columns] = shape_of(rhs.contents->vectors);
               rhs.owner.empty() && rows == columns && rows > 1) {
        matrix.rhs_remarks.fault = fmt::format("{}: it may be right-hand sides or a second matrix", rhs.name);
    } else {
        matrix.rhs = std::move(rhs.contents->vectors);
        matrix.rhs_remarks.origin = rhs.name;
        matrix.notes.insert(matrix.notes.end(), rhs.contents->notes.begin(), rhs.contents->notes.end());
    }
}

/// The SuiteSparse collection packs NAME/NAME.mtx with NAME_b.mtx, and with extras such as NAME_coord.mtx.
FileContents read_archive(InputFile& file, Wanted wanted, PetscValues petsc_values) {
    std::optional<FileContents> matrix;
    std::string matrix_stem;
    std::vector<RhsMember> rhs_members;
    for (; !file.member().empty(); file.next_member()) {
        const std::string stem = file.member().stem().string();
        const std::string folder = file.member().parent_path().filename().string();
        const std::optional<std::string> owner = stem != folder ? owner_of_rhs(stem) : std::nullopt;
        const bool is_extra = !folder.empty() && stem.starts_with(folder + '_') && owner != folder;
        const bool is_from_macos = stem.starts_with("._");
        if (is_extra || is_from_macos) continue;
        if (owner) {
            rhs_members.push_back(read_rhs_member(file, *owner, petsc_values));
            continue;
        }
        std::optional<FileContents> contents = read_marked(file, petsc_values);
        if (!contents) continue;
        file.skip_to_end();
        if (matrix) {
            throw bad_input("{}: the archive also holds {}; unpack it, and name the file that you mean", file.name(),
                            in_quotes(matrix_stem));
        }
        matrix = std::move(contents);
        matrix_stem = stem;
    }
    if (matrix) {
        attach_rhs(*matrix, matrix_stem, std::move(rhs_members));
        return std::move(*matrix);
    }
    if (wanted == Wanted::matrix || rhs_members.size() != 1)
        throw bad_input("{}: the archive holds no matrix, such as NAME/NAME.mtx", file.name());
    RhsMember& lone = rhs_members[0];
    if (!lone.contents) throw bad_input("{}", lone.fault);
    return {std::move(lone.contents->vectors), {}, std::move(lone.contents->notes)};
}

}  // namespace

FileContents read_contents(InputFile& file, Wanted wanted, PetscValues petsc_values) {
    if (file.member().extension() == ".npy") return read_npz(file);
    if (!file.member().empty()) return read_archive(file, wanted, petsc_values);
    return read_single(file, wanted, petsc_values);
}

MatrixFile as_matrix(FileContents contents) {
    return {as_sparse(std::move(contents.first)), std::move(contents.rhs), std::move(contents.notes),
            std::move(contents.guess), std::move(contents.rhs_remarks)};
}

MatrixFile read_matrix(const std::filesystem::path& path, PetscValues petsc_values) {
    InputFile file(path);
    return as_matrix(read_contents(file, Wanted::matrix, petsc_values));
}

VectorFile read_vectors(const std::filesystem::path& path, PetscValues petsc_values) {
    InputFile file(path);
    FileContents contents = read_contents(file, Wanted::vectors, petsc_values);
    if (!contents.rhs_remarks.fault.empty()) throw bad_input("{}", contents.rhs_remarks.fault);
    if (contents.rhs) return {std::move(*contents.rhs), std::move(contents.notes)};
    return {as_vectors(std::move(contents.first), file.name()), std::move(contents.notes)};
}

}  // namespace krylite::io
