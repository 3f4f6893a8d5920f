#include "io/matrix/npz.hpp"

#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/matrix/assemble.hpp"
#include "io/matrix/npy.hpp"

namespace krylite::io {
namespace {

/// Gathers the arrays, which may come in any order, and then makes a matrix of them.
class NpzReader {
public:
    explicit NpzReader(InputFile& file) : file_(file) {}

    FileContents read() {
        std::size_t members = 0;
        for (; !file_.member().empty(); file_.next_member(), ++members) read_member(file_.member().stem().string());
        if (members == 1 && lone_array_) return {std::move(*lone_array_)};
        if (format_.empty()) {
            throw error("expected a sparse matrix from scipy.sparse.save_npz, or a single array from numpy.savez");
        }
        const auto is_size = [](Offset size) { return size >= 0 && size <= std::numeric_limits<Index>::max(); };
        if (shape_.size() != 2 || !std::ranges::all_of(shape_, is_size)) {
            throw error(fmt::format("the shape must be two sizes up to {}", std::numeric_limits<Index>::max()));
        }
        rows_ = static_cast<Index>(shape_[0]);
        columns_ = static_cast<Index>(shape_[1]);
        if (data_header_.shape.empty()) throw error("the archive has no array named data");
        return {data_header_.kind == 'c' ? build(std::move(complex_data_)) : build(std::move(real_data_))};
    }

private:
    [[nodiscard]] Error error(std::string_view cause) const { return bad_input("{}: {}", file_.name(), cause); }
    void require(bool holds, std::string_view cause) const {
        if (!holds) throw error(cause);
    }

    void read_member(const std::string& name) {
        if (name == "_is_array") return;
        const NpyHeader header = read_npy_header(file_);
        if (name == "format") {
            format_ = read_npy_word(file_, header);
        } else if (name == "shape" || name == "indptr") {
            (name == "shape" ? shape_ : pointers_) = read_npy_items<Offset>(file_, header);
        } else if (name == "indices" || name == "row" || name == "col" || name == "coords" || name == "offsets") {
            indices_[name] = read_npy_items<Index>(file_, header);
        } else if (name != "data") {
            lone_array_ = read_npy_array(file_, header);
        } else {
            data_header_ = header;
            if (header.kind == 'c') complex_data_ = read_npy_items<ComplexDouble>(file_, header);
            if (header.kind != 'c') real_data_ = read_npy_items<double>(file_, header);
        }
    }

    /// `count` indices below `end`.
    std::vector<Index>& indices(const std::string& name, std::size_t count, Index end) {
        std::vector<Index>& found = indices_[name];
        if (found.size() != count)
            throw error(fmt::format("{} has {} items, but data needs {}", name, found.size(), count));
        const auto outside = std::ranges::find_if(found, [=](Index index) { return index < 0 || index >= end; });
        if (outside == found.end()) return found;
        throw error(
            fmt::format("{}[{}] is {}, outside the range 0 to {}", name, outside - found.begin(), *outside, end - 1));
    }

    void check_pointers(std::size_t lines, std::size_t count) const {
        if (pointers_.size() == lines + 1 && pointers_.front() == 0 && pointers_.back() == static_cast<Offset>(count) &&
            std::ranges::is_sorted(pointers_)) {
            return;
        }
        throw error(fmt::format("indptr must have {} items that rise from 0 to {}", lines + 1, count));
    }

    /// Where data[i, j, k] is among the items. An array of two dimensions has a k of 0.
    [[nodiscard]] std::size_t place_of(std::size_t i, std::size_t j, std::size_t k = 0) const {
        const std::vector<std::int64_t>& size = data_header_.shape;
        if (data_header_.is_by_columns) return (k * size[1] + j) * size[0] + i;
        return (i * size[1] + j) * (size.size() == 3 ? size[2] : 1) + k;
    }

    template <class T>
    AnyCsr build(std::vector<T> data) {
        const std::size_t dimensions = format_ == "bsr" ? 3 : format_ == "dia" ? 2 : 1;
        require(data_header_.shape.size() == dimensions, "data has the wrong number of dimensions for its format");
        if (format_ == "csr") {
            check_pointers(rows_, data.size());
            Csr<T> a{rows_, columns_, std::move(pointers_), std::move(indices("indices", data.size(), columns_)),
                     std::move(data)};
            sort_and_sum_rows(a);
            return a;
        }
        require_memory(assembly_bytes<T>(rows_, static_cast<double>(data.size()), Symmetry::general),
                       "reading " + file_.name());
        Triplets<T> entries;
        entries.reserve(data.size());
        if (format_ == "csc") {
            add_columns(data, entries);
        } else if (format_ == "coo") {
            add_coordinates(data, entries);
        } else if (format_ == "bsr") {
            add_blocks(data, entries);
        } else if (format_ == "dia") {
            add_diagonals(data, entries);
        } else {
            throw error(fmt::format("the format {} is not csr, csc, coo, bsr or dia", in_quotes(format_)));
        }
        data = std::vector<T>();
        indices_.clear();
        return assemble(rows_, columns_, std::move(entries));
    }

    template <class T>
    void add_columns(const std::vector<T>& data, Triplets<T>& entries) {
        check_pointers(columns_, data.size());
        const std::vector<Index>& row = indices("indices", data.size(), rows_);
        for (Index column = 0; column < columns_; ++column) {
            for (Offset k = pointers_[column]; k < pointers_[column + 1]; ++k) entries.add(row[k], column, data[k]);
        }
    }

    template <class T>
    void add_coordinates(const std::vector<T>& data, Triplets<T>& entries) {
        if (const std::vector<Index>& both = indices_["coords"]; !both.empty()) {
            const auto middle = both.begin() + std::ssize(both) / 2;
            indices_["row"].assign(both.begin(), middle);
            indices_["col"].assign(middle, both.end());
        }
        const std::vector<Index>& row = indices("row", data.size(), rows_);
        const std::vector<Index>& column = indices("col", data.size(), columns_);
        for (std::size_t k = 0; k < data.size(); ++k) entries.add(row[k], column[k], data[k]);
    }

    template <class T>
    void add_blocks(const std::vector<T>& data, Triplets<T>& entries) {
        const std::int64_t blocks = data_header_.shape[0];
        const std::int64_t height = data_header_.shape[1];
        const std::int64_t width = data_header_.shape[2];
        require(height > 0 && width > 0 && rows_ % height == 0 && columns_ % width == 0,
                "the blocks do not tile the matrix");
        check_pointers(rows_ / height, blocks);
        const std::vector<Index>& block_column = indices("indices", blocks, static_cast<Index>(columns_ / width));
        for (Index row = 0; row < rows_; ++row) {
            for (Offset k = pointers_[row / height]; k < pointers_[row / height + 1]; ++k) {
                for (Index j = 0; j < width; ++j) {
                    entries.add(row, static_cast<Index>(block_column[k] * width + j),
                                data[place_of(k, row % height, j)]);
                }
            }
        }
    }

    /// Zeros are padding here, so they are dropped, as in SciPy.
    template <class T>
    void add_diagonals(const std::vector<T>& data, Triplets<T>& entries) {
        const std::vector<Index>& offsets = indices_["offsets"];
        require(std::ssize(offsets) == data_header_.shape[0], "offsets must have an item for each row of data");
        for (std::size_t d = 0; d < offsets.size(); ++d) {
            for (Index column = 0; column < std::min<std::int64_t>(columns_, data_header_.shape[1]); ++column) {
                const std::int64_t row = std::int64_t{column} - offsets[d];
                const T value = data[place_of(d, column)];
                if (row >= 0 && row < rows_ && value != T(0)) entries.add(static_cast<Index>(row), column, value);
            }
        }
    }

    InputFile& file_;
    std::string format_;
    std::vector<Offset> shape_;
    Index rows_ = 0;
    Index columns_ = 0;
    std::vector<Offset> pointers_;
    std::map<std::string, std::vector<Index>> indices_;
    NpyHeader data_header_;
    std::vector<double> real_data_;
    std::vector<ComplexDouble> complex_data_;
    std::optional<AnyDense> lone_array_;
};

template <class T>
void write_csr(Packer& out, const Csr<T>& a) {
    write_npy(out, npy_array_of(a.column), "indices.npy");
    write_npy(out, npy_array_of(a.row_start), "indptr.npy");
    write_npy(out, {"|S3", "()", "csr"}, "format.npy");
    write_npy(out, npy_array_of(std::vector<Offset>{a.rows, a.columns}), "shape.npy");
    write_npy(out, npy_array_of(a.value), "data.npy");
}

}  // namespace

FileContents read_npz(InputFile& file) { return NpzReader(file).read(); }

void write_npz(Packer& out, const AnyCsr& matrix) {
    std::visit([&](const auto& a) { write_csr(out, a); }, matrix);
}

}  // namespace krylite::io
