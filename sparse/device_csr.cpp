#include "sparse/device_csr.hpp"

#include "core/algorithms.hpp"
#include "core/error.hpp"
#include "sparse/algebra/row_sort.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
Array<T> import_array(const Device& device, const T* from, Offset size, const std::shared_ptr<void>& owner) {
    if (size > 0 && from == nullptr) throw bad_input("one of the matrix's arrays is a null pointer");
    if (owner && device.reaches(from)) return {std::shared_ptr<T>(owner, const_cast<T*>(from)), size};
    return device.copy_of(from, size);
}

void check_row_starts(const Device& device, PatternView a) {
    const auto row = find_first(device, a.rows, [=] KRYLITE_FN(Index i) {
        return a.begin(i) < 0 || a.end(i) < a.begin(i) || a.end(i) - a.begin(i) > a.columns;
    });
    if (device.read(a.row_start) != 0) throw bad_input("row_start[0] of a CSR matrix must be 0");
    if (row) throw bad_input("row_start[{}] and the next give that row an impossible length", *row);
}

}  // namespace

template <class T>
void check_entries(const Device& device, const DeviceCsr<T>& matrix) {
    const MatrixView<T> a = matrix.view();
    const auto first_fault = [=] KRYLITE_FN(Index i) {
        Offset k = a.begin(i);
        for (Index last = -1; k < a.end(i); last = a.column[k++]) {
            if (a.column[k] <= last || a.column[k] >= a.columns || !is_finite(a.value[k])) break;
        }
        return k;
    };
    const auto row =
        find_first(device, a.rows, [=] KRYLITE_FN(Index i) { return first_fault(i) < a.end(i); }, matrix.walk());
    if (!row) return;
    const Index i = *row;
    const Offset k = device.read(tabulate<Offset>(device, 1, [=] KRYLITE_FN(int) { return first_fault(i); }).data());
    const Index j = device.read(a.column + k);
    if (j < 0 || j >= a.columns) throw bad_input("column[{}] = {} is out of the range 0 to {}", k, j, a.columns - 1);
    if (!is_finite(device.read(a.value + k))) throw bad_input("A({},{}) is not finite (NaN or infinity)", i + 1, j + 1);
    throw bad_input("column[{}] = {} is repeated or out of order: columns must ascend within a row", k, j);
}

template <class T>
DeviceCsr<T> import_csr(const Device& device, const CsrView<T>& a, const std::shared_ptr<void>& owner) {
    if (a.rows < 0 || a.columns < 0) throw bad_input("a matrix cannot be {} x {}", a.rows, a.columns);
    DeviceCsr<T> result{{a.rows, a.columns, import_array(device, a.row_start, Offset{a.rows} + 1, owner), {}}, {}};
    check_row_starts(device, result.pattern());
    const Offset nonzeros = device.read(result.row_start.data() + a.rows);
    result.column = import_array(device, a.column, nonzeros, owner);
    result.value = import_array(device, a.value, nonzeros, owner);
    check_entries(device, result);
    return result;
}

Array<Index> rows_of_entries(const Device& device, const Pattern& a) {
    Array<Index> rows = device.array<Index>(a.nonzeros());
    Index* row = rows.data();
    for_each_nonzero(device, a, [=] KRYLITE_FN(Index i, Offset k) { row[k] = i; });
    return rows;
}

KRYLITE_INSTANTIATE_DOUBLE(check_entries)
KRYLITE_INSTANTIATE_DOUBLE(import_csr)

}  // namespace krylite::KRYLITE_DEVICE
