// Two kinds of link join unknowns.
// - A part is joined by entries that are strong in both directions. Its unknowns are alike in size.
// - A field is joined by entries that are about as large as their mirrors and as one of the two diagonals, so that both
//   unknowns have the same units. It takes in penalty rows, and the parts of other materials.
// Each large part is a segment, and so is the rest of each large field. What remains is sorted by its diagonal.
#include "solvers/error/segments.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "sparse/ordering/regions.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr double weakest_in_part = 1e-3;
constexpr double weakest_in_field = 1e-2, strongest_in_field = 10;
/// A set is large if it has one in this many rows.
constexpr int most_large = 32;
constexpr Index most_sampled = 1024;

// The labels: large parts, large fields, and then the rest.
constexpr int first_field = most_large;
constexpr int prescribed_label = 2 * most_large;
constexpr int zero_diagonal_label = prescribed_label + 1;
constexpr int label_of_unit_diagonal = 160;
constexpr int octaves_per_label = 16;

/// Whether the facts that every set-up gathers show a single part, as they do for a plain grid.
bool is_plainly_one_part(const RowSizes& sizes) {
    return sizes.weakest_chain_link >= weakest_in_part && sizes.smallest >= weakest_in_part * sizes.largest &&
           sizes.off_diagonal_weight < 100;
}

/// `leak` is the largest sum of a row within the part, as a share of the row's size.
KRYLITE_INLINE double isolation_from(double leak, bool may_float) {
    return may_float && leak < 1e-13 ? 1 : 1 / greater(leak, DBL_EPSILON);
}

template <class T>
Contrast contrast_of(const Device& device, const SystemMatrix<T>& system, const double* diagonal, const Index* part,
                     bool has_null_space) {
    const MatrixView<T> a = system.a.view();
    const MatrixView<T> off_diagonal = system.off_diagonal.entries.view();
    // A part is taken to go on across a rank's off-diagonal block, and may be held there.
    const bool may_be_held_elsewhere = has_null_space || bool(system.off_diagonal);
    // Extremes of binary exponents, by the part's lowest row. The largest are kept as their negatives.
    constexpr Index none = 4000;
    const Array<Index> exponents = tabulate<Index>(device, 3 * Offset{a.rows}, [=] KRYLITE_FN(Offset) { return none; });
    Index* least_diagonal = exponents.data();
    Index* most_diagonal = least_diagonal + a.rows;
    Index* most_leak = most_diagonal + a.rows;
    device.for_each(a.rows, [=] KRYLITE_FN(Index i) {
        if (diagonal[i] == 0) return;
        T sum = 0;
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            if (part[a.column[k]] == part[i]) sum += a.value[k];
        }
        for (Offset k = 0; off_diagonal.rows > 0 && k < off_diagonal.length(i); ++k) {
            const T entry = off_diagonal.value[off_diagonal.begin(i) + k];
            if (magnitude(entry) >= weakest_in_part * diagonal[i]) sum += entry;
        }
        const auto lower = [](Index* extreme, Index value) {
            if (value < peek(extreme)) atomic_min(extreme, value);
        };
        lower(least_diagonal + part[i], ::ilogb(diagonal[i]));
        lower(most_diagonal + part[i], -::ilogb(diagonal[i]));
        lower(most_leak + part[i], -::ilogb(greater(magnitude(sum) / diagonal[i], DBL_MIN)));
    });
    return device.largest<Contrast>(a.rows, [=] KRYLITE_FN(Index i) {
        if (most_leak[i] == none) return Contrast{};
        return Contrast{.spread = std::ldexp(1.0, -most_diagonal[i] - least_diagonal[i]),
                        .isolation = isolation_from(std::ldexp(1.0, -most_leak[i]), may_be_held_elsewhere)};
    });
}

template <class T>
KRYLITE_ON_DEVICE bool has_only_diagonal(const MatrixView<T>& a, const MatrixView<T>& off_diagonal, Index i) {
    for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
        if (a.column[k] != i && !(a.value[k] == T(0))) return false;
    }
    return absolute_sum(off_diagonal, i) == 0;
}

struct DiagonalRange {
    double largest, inverse_of_smallest;
};

template <class T>
double spread_of(const Device& device, const MatrixView<T>& a, const double* diagonal) {
    const auto own = device.largest<DiagonalRange>(a.rows, [=] KRYLITE_FN(Index i) {
        if (diagonal[i] == 0 || has_only_diagonal(a, {}, i)) return DiagonalRange{};
        return DiagonalRange{diagonal[i], 1 / diagonal[i]};
    });
    const DiagonalRange range = allreduce(device.ranks, own, Ranks::Merge::largest);
    return range.largest * range.inverse_of_smallest;
}

template <class Value>
std::vector<Value> sample_of(const Device& device, const Array<Value>& of_rows) {
    const auto rows = Index(of_rows.size());
    const Index count = lesser(rows, most_sampled);
    const Value* value = of_rows.data();
    const Array<Value> sample =
        tabulate<Value>(device, count, [=] KRYLITE_FN(Index k) { return value[sampled_row(k, count, rows)]; });
    return device.download(sample.data(), count);
}

/// The lowest rows of the large sets.
struct LargeSets {
    Index lowest[most_large] = {};
    int count = 0;

    LargeSets() = default;
    explicit LargeSets(const std::vector<Index>& sample) {
        std::map<Index, std::size_t> members;
        for (const Index set : sample) ++members[set];
        for (const auto& [set, size] : members) {
            if (size > 1 && size * most_large >= sample.size()) lowest[count++] = set;
        }
    }
    /// -1 if the set is not large.
    [[nodiscard]] KRYLITE_INLINE int number_of(Index set) const {
        for (int k = 0; k < count; ++k) {
            if (lowest[k] == set) return k;
        }
        return -1;
    }
};

template <class T>
KRYLITE_ON_DEVICE int label_by_diagonal(const MatrixView<T>& a, const MatrixView<T>& off_diagonal, Index i,
                                        double diagonal) {
    if (diagonal == 0) return zero_diagonal_label;
    if (has_only_diagonal(a, off_diagonal, i)) return prescribed_label;
    return label_of_unit_diagonal + int(std::rint(double(::ilogb(diagonal)) / octaves_per_label));
}

/// The segments whose labels are in use on any rank.
std::vector<Segment> segments_in_use(const Device& device, const Array<std::uint8_t>& labels,
                                     const std::vector<int>& field_of_part) {
    const Array<Index> flags = device.zeros<Index>(Segments::most_labels);
    const std::uint8_t* label = labels.data();
    Index* is_used = flags.data();
    device.for_each(labels.size(), [=] KRYLITE_FN(Offset i) {
        if (peek(is_used + label[i]) == 0) post(is_used + label[i], 1);
    });
    struct Census {
        double users[Segments::most_labels], sampled[Segments::most_labels], sample_size;
    } own{};
    std::ranges::copy(device.download(is_used, Segments::most_labels), own.users);
    for (const std::uint8_t sampled : sample_of(device, labels)) {
        ++own.sampled[sampled];
        ++own.sample_size;
    }
    const Census census = allreduce(device.ranks, own);

    std::vector<Segment> segments;
    for (int k = 0; k < Segments::most_labels; ++k) {
        if (census.users[k] == 0) continue;
        const bool is_large = census.sampled[k] > 1 && census.sampled[k] * most_large >= census.sample_size;
        segments.push_back({.label = k,
                            .field = k < first_field ? field_of_part[k] : k,
                            .may_have_offset = k < prescribed_label || is_large,
                            .is_prescribed = k == prescribed_label});
    }
    return segments;
}

}  // namespace

template <class T>
Segments segments_of(const Device& device, const SystemMatrix<T>& system, bool has_null_space) {
    const RowSizes& sizes = system.sizes;
    Segments segments;
    if (system.global_rows() == 0) return segments;
    segments.contrast = {.spread = sizes.largest / sizes.smallest,
                         .isolation = isolation_from(sizes.largest_sum, has_null_space)};
    if (!system.off_diagonal && is_plainly_one_part(sizes)) return segments;
    const MatrixView<T> a = system.a.view();
    const Array<double> diagonals =
        tabulate<double>(device, a.rows, [=] KRYLITE_FN(Index i) { return magnitude(a.at(i, i)); });
    const double* diagonal = diagonals.data();
    const Array<Index> parts = regions_of(device, system.a, [=] KRYLITE_FN(Index i, Offset k) {
        const Index j = a.column[k];
        const double least = weakest_in_part * greater(diagonal[i], diagonal[j]);
        const bool is_strong = lesser(diagonal[i], diagonal[j]) > 0 && magnitude(a.value[k]) >= least;
        return is_strong && magnitude(a.at(j, i)) >= least;
    });
    const Index* part = parts.data();
    const bool is_split = find_first(device, a.rows, [=] KRYLITE_FN(Index i) { return part[i] != 0; }).has_value();
    if (!system.off_diagonal && !is_split) return segments;
    const Contrast of_parts = contrast_of(device, system, diagonal, part, has_null_space);
    segments.contrast = allreduce(device.ranks, of_parts, Ranks::Merge::largest);
    // Constraints tie rows together that no entry links, so then all of the diagonal is compared.
    if (sizes.has_zero_diagonal)
        segments.contrast.isolation = greater(segments.contrast.isolation, spread_of(device, a, diagonal));

    Array<Index> fields = parts;
    LargeSets large_parts;
    LargeSets large_fields;
    std::vector<int> field_of_part;
    // Sets are not followed from rank to rank, so on several only the diagonal sorts the rows.
    if (!system.off_diagonal) {
        large_parts = LargeSets(sample_of(device, parts));
        fields = regions_of(device, system.a, [=] KRYLITE_FN(Index i, Offset k) {
            const Index j = a.column[k];
            const double entry = magnitude(a.value[k]);
            const bool is_like_diagonal =
                entry >= weakest_in_field * diagonal[i] && entry <= strongest_in_field * diagonal[i];
            if (!is_like_diagonal || diagonal[j] == 0) return false;
            // That could be an accident of two fields' units, but then the mirror entry would differ.
            const double mirror = magnitude(a.at(j, i));
            return lesser(entry, mirror) >= weakest_in_part * greater(entry, mirror);
        });
        large_fields = LargeSets(sample_of(device, fields));
        for (int k = 0; k < large_parts.count; ++k) {
            const int number = large_fields.number_of(device.read(fields.data() + large_parts.lowest[k]));
            field_of_part.push_back(number < 0 ? k : first_field + number);
        }
    }
    const Index* field = fields.data();
    const MatrixView<T> off_diagonal = system.off_diagonal.entries.view();
    segments.label = tabulate<std::uint8_t>(device, a.rows, [=] KRYLITE_FN(Index i) {
        const int of_part = large_parts.number_of(part[i]);
        if (of_part >= 0) return std::uint8_t(of_part);
        const int of_field = large_fields.number_of(field[i]);
        return std::uint8_t(of_field >= 0 ? first_field + of_field
                                          : label_by_diagonal(a, off_diagonal, i, diagonal[i]));
    });
    segments.all = segments_in_use(device, segments.label, field_of_part);
    if (segments.all.size() <= 1) {
        segments.label = {};
        segments.all = {Segment{}};
    }
    return segments;
}

KRYLITE_INSTANTIATE_DOUBLE(segments_of)

}  // namespace krylite::KRYLITE_DEVICE
