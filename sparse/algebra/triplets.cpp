#include "sparse/algebra/triplets.hpp"

#include "core/algorithms.hpp"
#include "core/error.hpp"

namespace krylite::KRYLITE_DEVICE {

Assembly assembly_of(const Device& device, Index rows, Index columns, const Array<Index>& row_of,
                     const Array<Index>& column_of) {
    const Offset count = row_of.size();
    const Index* row = row_of.data();
    const Index* column = column_of.data();
    const int column_bits = int(std::bit_width(unsigned(greater(columns - 1, 0))));
    Array<Offset> keys =
        tabulate<Offset>(device, count, [=] KRYLITE_FN(Offset k) { return Offset{row[k]} << column_bits | column[k]; });
    const Array<Offset> order = sort_with_order<Offset>(device, keys, (Offset{rows} << column_bits) - (rows > 0));
    const Offset* key = keys.data();

    const Array<Offset> firsts = select_where(
        device, count + 1, [=] KRYLITE_FN(Offset k) { return k == 0 || k == count || key[k] != key[k - 1]; });
    const Offset* first = firsts.data();
    const Offset places = firsts.size() - 1;
    const Array<Offset> start = tabulate<Offset>(device, Offset{rows} + 1, [=] KRYLITE_FN(Offset i) {
        return first_where(Offset{0}, places, [=](Offset place) { return key[first[place]] >= i << column_bits; });
    });
    const Array<Index> sorted = tabulate<Index>(device, places, [=] KRYLITE_FN(Offset place) {
        return Index(key[first[place]] & ((Offset{1} << column_bits) - 1));
    });
    return {{rows, columns, start, sorted}, order, places < count ? firsts : Array<Offset>{}};
}

template <class T>
DeviceCsr<T> assemble(const Device& device, const Assembly& assembly, const T* values) {
    const Offset* order = assembly.order.empty() ? nullptr : assembly.order.data();
    const Offset* first = assembly.first.data();
    const bool is_in_reach = order != nullptr && device.reaches(values);
    const Array<T> copy = is_in_reach ? Array<T>{} : device.copy_of(values, assembly.entries());
    const T* given = is_in_reach ? values : copy.data();
    DeviceCsr<T> a{assembly.pattern, copy};
    if (order != nullptr) {
        a.value = tabulate<T>(device, a.nonzeros(), [=] KRYLITE_FN(Offset place) {
            if (first == nullptr) return given[order[place]];
            T sum = given[order[first[place]]];
            for (Offset k = first[place] + 1; k < first[place + 1]; ++k) sum += given[order[k]];
            return sum;
        });
    }
    const T* value = a.value.data();
    const auto fault = find_first(device, a.nonzeros(), [=] KRYLITE_FN(Offset k) { return !is_finite(value[k]); });
    if (!fault) return a;
    if (order == nullptr) check_entries(device, a);
    if (const auto k =
            find_first(device, assembly.entries(), [=] KRYLITE_FN(Offset e) { return !is_finite(given[e]); }))
        throw bad_input("value[{}] is not finite (NaN or infinity)", *k);
    throw bad_input("entry ({},{}) of the assembled matrix overflows",
                    device.read(rows_of_entries(device, a).data() + *fault) + 1,
                    device.read(a.column.data() + *fault) + 1);
}

KRYLITE_INSTANTIATE_DOUBLE(assemble)

}  // namespace krylite::KRYLITE_DEVICE
