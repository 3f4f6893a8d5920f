// From the caller's arrays, in any of the layouts of `SparseView`, to checked CSR.
#include "api/bridge.hpp"
#include "core/algorithms.hpp"
#include "sparse/algebra/transpose.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// The numbers less `base`, each of which must then be in [0, end).
template <class To, class From>
Array<To> rebased(const Device& device, const Indices& given, int base, Offset end, std::string_view name) {
    const Array<From> numbers = within_reach<From>(device, std::span(static_cast<const From*>(given.data), given.size));
    const From* from = numbers.data();
    const Array<To> result = device.array<To>(numbers.size());
    To* to = result.data();
    const auto fault = find_first(device, numbers.size(), [=] KRYLITE_FN(Offset k) {
        const bool fits = from[k] >= base && from[k] - base < end;
        to[k] = fits ? To(from[k] - base) : 0;
        return !fits;
    });
    if (!fault) return result;
    throw bad_input("{}[{}] = {} is out of the range {} to {}; is the base {}?", name, *fault + base,
                    device.read(from + *fault), base, end - 1 + base, base);
}

template <class To>
Array<To> indices_of(const Device& device, const Indices& given, Offset size, int base, Offset end,
                     std::string_view name) {
    if (Offset(given.size) != size)
        throw bad_input("sizes differ: {} needs {} numbers, but has {}", name, size, given.size);
    if (size > 0 && given.data == nullptr) throw bad_input("{} is a null pointer", name);
    if (given.bytes == 4) return rebased<To, std::int32_t>(device, given, base, end, name);
    if (given.bytes == 8) return rebased<To, std::int64_t>(device, given, base, end, name);
    throw bad_input("indices must have 4 or 8 bytes, but those of {} have {}", name, given.bytes);
}

/// Lines are the rows of CSR or the columns of CSC. Their entries may still be in any order.
Pattern compressed_lines(const Device& device, Index lines, Index across, const Indices& starts, const Indices& indices,
                         Offset entries, int base, bool are_rows) {
    const char* name = are_rows ? "row" : "column";
    const Pattern pattern{lines, across, indices_of<Offset>(device, starts, Offset{lines} + 1, base, entries + 1, name),
                          indices_of<Index>(device, indices, entries, base, across, are_rows ? "column" : "row")};
    const Offset* start = pattern.row_start.data();
    const auto fault = find_first(device, Offset{lines} + 1, [=] KRYLITE_FN(Offset i) {
        return (i == 0 ? start[i] != 0 : start[i] < start[i - 1]) || (i == lines && start[i] != entries);
    });
    if (!fault) return pattern;
    throw bad_input("{0}[{1}] = {2}, but the {0}s' starts must rise from {3} to {4}", name, *fault + base,
                    device.read(start + *fault) + base, base, entries + base);
}

bool is_sorted(const Device& device, const Pattern& pattern) {
    const PatternView a = pattern.pattern();
    const auto is_out_of_order = [=] KRYLITE_FN(Index i) {
        for (Offset k = a.begin(i) + 1; k < a.end(i); ++k) {
            if (a.column[k] <= a.column[k - 1]) return true;
        }
        return false;
    };
    return !find_first(device, a.rows, is_out_of_order, 4 * pattern.mean_length());
}

/// Far cheaper than sorting all entries, but only for rows that repeat no column.
std::optional<Assembly> sort_within_rows(const Device& device, const Pattern& given) {
    const Assembly sorted{{given.rows, given.columns, given.row_start, device.array<Index>(given.nonzeros())},
                          device.array<Offset>(given.nonzeros())};
    const PatternView a = given.pattern();
    Index* column = sorted.pattern.column.data();
    Offset* order = sorted.order.data();
    const auto fails = [=] KRYLITE_FN(Index i) {
        if (a.length(i) > 256) return true;
        for (Offset k = a.begin(i); k < a.end(i); ++k) {
            Offset place = k;
            for (; place > a.begin(i) && column[place - 1] >= a.column[k]; --place) {
                if (column[place - 1] == a.column[k]) return true;
                {
                    column[place] = column[place - 1];
                    order[place] = order[place - 1];
                }
            }
            column[place] = a.column[k];
            order[place] = k;
        }
        return false;
    };
    return find_first(device, a.rows, fails, 16 * given.mean_length()) ? std::nullopt : std::optional(sorted);
}

template <class T>
Assembly assembly_for(const Device& device, const SparseView<T>& a) {
    if (lesser(a.rows, a.columns) < 0 || greater(a.rows, a.columns) > INT32_MAX)
        throw bad_input("a matrix cannot be {} x {}: the limit is {} rows or columns", a.rows, a.columns, INT32_MAX);
    if (a.base != 0 && a.base != 1) throw bad_input("the base must be 0 or 1, not {}", a.base);
    const auto rows = Index(a.rows), columns = Index(a.columns);
    const Offset entries = std::ssize(a.value);
    if (a.layout == Layout::triplets) {
        return assembly_of(device, rows, columns, indices_of<Index>(device, a.row, entries, a.base, rows, "row"),
                           indices_of<Index>(device, a.column, entries, a.base, columns, "column"));
    }
    if (a.layout == Layout::csr) {
        const Pattern by_rows = compressed_lines(device, rows, columns, a.row, a.column, entries, a.base, true);
        if (is_sorted(device, by_rows)) return {by_rows};
        if (auto sorted = sort_within_rows(device, by_rows)) return *sorted;
        return assembly_of(device, rows, columns, rows_of_entries(device, by_rows), by_rows.column);
    }
    const Pattern by_columns = compressed_lines(device, columns, rows, a.column, a.row, entries, a.base, false);
    if (!is_sorted(device, by_columns))
        return assembly_of(device, rows, columns, by_columns.column, rows_of_entries(device, by_columns));
    const TransposedPattern transposed = transpose_pattern(device, by_columns);
    return {transposed, transposed.source};
}

/// The rank's own columns come first, and then the ghosts. Returns the new columns.
template <class T>
Array<Index> localize(const Device& device, const SparseView<T>& a, std::shared_ptr<const Halo>& halo) {
    if (a.layout == Layout::csc) throw bad_input("with a communicator, the rows must come as CSR or triplets");
    if (lesser<Offset>(a.rows, INT32_MAX - a.rows) < 0) throw bad_input("a rank cannot have {} rows", a.rows);
    const std::vector<Offset> first_row = first_rows_of(*device.ranks, Index(a.rows));
    if (a.columns != first_row.back())
        throw bad_input("the ranks have {} rows in all, but the matrix has {} columns", first_row.back(), a.columns);
    const Offset first = first_row[device.ranks->rank], rows = a.rows;
    const Array<Offset> columns =
        indices_of<Offset>(device, a.column, std::ssize(a.value), a.base, a.columns, "column");
    const Offset* global = columns.data();
    const auto is_ghost = [=] KRYLITE_FN(Offset k) { return global[k] < first || global[k] >= first + rows; };
    const Array<Offset> outside = select_where(device, columns.size(), is_ghost);
    Offset* ghost = outside.data();
    device.for_each(outside.size(), [=] KRYLITE_FN(Offset k) { ghost[k] = global[ghost[k]]; });
    halo = make_halo(device, first_row, device.download(ghost, outside.size()));

    const Offset count = std::ssize(halo->ghosts);
    device.copy(ghost, halo->ghosts.data(), count);
    const int base = a.base;
    return tabulate<Index>(device, columns.size(), [=] KRYLITE_FN(Offset k) {
        return Index(base +
                     (is_ghost(k) ? rows + first_not_below(ghost, Offset{0}, count, global[k]) : global[k] - first));
    });
}

template <class T>
MatrixHandle<T> assembled(const std::shared_ptr<const Device>& device, const Assembly& assembly,
                          std::span<const T> values, const std::shared_ptr<const Halo>& halo) {
    if (std::ssize(values) != assembly.entries()) {
        throw bad_input("sizes differ: the pattern has {} entries, but {} values were given", assembly.entries(),
                        values.size());
    }
    if (values.data() == nullptr && !values.empty()) throw bad_input("the values are a null pointer");
    const auto matrix = std::make_shared<DeviceMatrix<T>>(
        device, assemble(*device, assembly, reinterpret_cast<const Inner<T>*>(values.data())));
    matrix->assembly = assembly;
    matrix->halo = halo;
    return matrix;
}

}  // namespace

template <class T>
MatrixHandle<T> import_on(const std::shared_ptr<const Device>& device, const SparseView<T>& a) {
    const Selection selection(device->native);
    MatrixHandle<T> matrix;
    agree(device->ranks, [&] {
        SparseView<T> local = a;
        std::shared_ptr<const Halo> halo;
        const Array<Index> columns = device->ranks != nullptr ? localize(*device, a, halo) : Array<Index>{};
        if (halo)
            local.columns = a.rows + std::ssize(halo->ghosts), local.column = std::span(columns.data(), columns.size());
        matrix = assembled(device, assembly_for(*device, local), a.value, halo);
    });
    return matrix;
}

template <class T>
MatrixHandle<T> DeviceMatrix<T>::with_values(std::span<const T> values) const {
    const Selection selection(device->native);
    MatrixHandle<T> matrix;
    agree(device->ranks, [&] { matrix = assembled(device, assembly, values, halo); });
    return matrix;
}

#define INSTANTIATE(T)                                                                              \
    template MatrixHandle<T> import_on(const std::shared_ptr<const Device>&, const SparseView<T>&); \
    template MatrixHandle<T> DeviceMatrix<T>::with_values(std::span<const T>) const;
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
