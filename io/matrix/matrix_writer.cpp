#include "io/matrix/matrix_writer.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/matrix/market/matrix_market.hpp"
#include "io/matrix/matrix_forms.hpp"
#include "io/matrix/npy.hpp"
#include "io/matrix/npz.hpp"
#include "io/matrix/petsc/petsc_binary.hpp"

namespace krylite::io {
namespace {

enum class Format { unknown, matrix_market, npy, npz, petsc };

Format format_of(const std::filesystem::path& path) {
    const std::string ending = Packer::format_ending(path);
    if (ending == ".npy") return Format::npy;
    if (ending == ".npz") return Format::npz;
    if (ending == ".petsc" || ending == ".bin") return Format::petsc;
    return ending == ".mtx" || ending == ".mm" || ending.empty() ? Format::matrix_market : Format::unknown;
}

void write_sparse(OutputFile& file, Format format, const AnyCsr& matrix, const AnyDense* rhs) {
    Packer out(file, format == Format::npz);
    if (format == Format::npz) {
        write_npz(out, matrix);
    } else if (format == Format::petsc) {
        write_petsc_binary(out, matrix, rhs);
    } else {
        write_matrix_market(out, matrix);
    }
    out.finish();
}

}  // namespace

void check_format_name(const std::filesystem::path& path) {
    if (format_of(path) != Format::unknown) return;
    throw bad_input("{}: cannot write the format {}; end the name in .mtx, .npz, .npy or .petsc", path.string(),
                    in_quotes(Packer::format_ending(path)));
}

void write_vectors(OutputFile& file, const AnyDense& vectors) {
    const Format format = format_of(file.path());
    Packer out(file, format == Format::npz);
    if (format == Format::npy || format == Format::npz) {
        write_npy(out, npy_array_of(vectors), format == Format::npz ? "x.npy" : "");
    } else if (format == Format::petsc) {
        write_petsc_binary(out, vectors);
    } else {
        write_matrix_market(out, vectors);
    }
    out.finish();
}

std::vector<std::string> write_contents(OutputFile& file, FileContents contents) {
    const Format format = format_of(file.path());
    const auto* dense = std::get_if<AnyDense>(&contents.first);
    // Whoever asks for a matrix as .npz means to call scipy.sparse.load_npz.
    const bool stays_dense = dense != nullptr && (format != Format::npz || shape_of(*dense).second == 1);
    if (stays_dense || format == Format::npy) {
        write_vectors(file, as_dense(std::move(contents.first)));
    } else {
        const AnyCsr matrix = as_sparse(std::move(contents.first));
        const bool takes_rhs = format == Format::petsc && contents.rhs && shape_of(*contents.rhs).second == 1 &&
                               contents.rhs->index() == matrix.index();
        write_sparse(file, format, matrix, takes_rhs ? &*contents.rhs : nullptr);
        if (takes_rhs) contents.rhs.reset();
    }
    if (contents.rhs) contents.notes.emplace_back("the right-hand side that comes with the matrix is not written");
    if (!contents.rhs_remarks.fault.empty()) contents.notes.push_back(contents.rhs_remarks.fault);
    if (contents.guess) contents.notes.emplace_back("the initial guess that comes with the matrix is not written");
    return std::move(contents.notes);
}

}  // namespace krylite::io
