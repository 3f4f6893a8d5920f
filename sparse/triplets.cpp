#include "sparse/triplets.hpp"

#include "core/algorithms.hpp"
#include "core/error.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
void check_triplets(Device& device, const DeviceTriplets<T> t) {
    if (t.rows < 0 || t.columns < 0) throw bad_input("a matrix cannot be {} x {}", t.rows, t.columns);
    const auto fault = find_first(device, t.count, [=] KRYLITE_FN(Offset k) {
        return t.row[k] < 0 || t.row[k] >= t.rows || t.column[k] < 0 || t.column[k] >= t.columns ||
               !is_finite(t.value[k]);
    });
    if (!fault) return;
    const Offset k = *fault;
    const Index i = device.read(t.row + k);
    const Index j = device.read(t.column + k);
    if (i < 0 || i >= t.rows) throw bad_input("row[{}] = {} is out of the range 0 to {}", k, i, t.rows - 1);
    if (j < 0 || j >= t.columns) throw bad_input("column[{}] = {} is out of the range 0 to {}", k, j, t.columns - 1);
    throw bad_input("value[{}] is not finite (NaN or infinity)", k);
}

}  // namespace

template <class T>
DeviceCsr<T> compress(Device& device, const DeviceTriplets<T>& triplets) {
    const DeviceTriplets<T> t = triplets;
    check_triplets(device, t);
    const int column_bits = int(std::bit_width(unsigned(greater(t.columns - 1, 0))));
    Array<Offset> keys = tabulate<Offset>(
        device, t.count, [=] KRYLITE_FN(Offset k) { return Offset{t.row[k]} << column_bits | t.column[k]; });
    const Array<Offset> order = sort_with_order<Offset>(device, keys, (Offset{t.rows} << column_bits) - (t.rows > 0));
    const Offset* key = keys.data();
    const Offset* from = order.data();

    const Starts places =
        starts_of(device, t.count, [=] KRYLITE_FN(Offset k) { return k == 0 || key[k] != key[k - 1]; });
    const Offset* place = places.start.data();
    const Array<Offset> start = tabulate<Offset>(device, Offset{t.rows} + 1, [=] KRYLITE_FN(Offset i) {
        return place[first_not_below(key, Offset{0}, t.count, i << column_bits)];
    });
    DeviceCsr<T> result{{t.rows, t.columns, start, device.array<Index>(places.total)}, device.array<T>(places.total)};
    Index* column = result.column.data();
    T* value = result.value.data();
    device.for_each(t.count, [=] KRYLITE_FN(Offset k) {
        if (place[k + 1] == place[k]) return;
        T sum = t.value[from[k]];
        for (Offset next = k + 1; next < t.count && key[next] == key[k]; ++next) sum += t.value[from[next]];
        column[place[k]] = Index(key[k] & ((Offset{1} << column_bits) - 1));
        value[place[k]] = sum;
    });
    return result;
}

#define INSTANTIATE(T) template DeviceCsr<T> compress(Device&, const DeviceTriplets<T>&);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
