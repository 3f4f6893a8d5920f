#include "sparse/algebra/transpose.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
DeviceCsr<T> transpose_values(const Device& device, const TransposedPattern& pattern, const T* values,
                              bool conjugated) {
    const Offset* source = pattern.source.data();
    const Array<T> moved = tabulate<T>(device, pattern.nonzeros(), [=] KRYLITE_FN(Offset k) {
        return conjugated ? conjugate(values[source[k]]) : values[source[k]];
    });
    return {static_cast<const Pattern&>(pattern), moved};
}

KRYLITE_INSTANTIATE(transpose_values)

}  // namespace krylite::KRYLITE_DEVICE
