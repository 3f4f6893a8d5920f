#include "precond/near_null_space.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
Block<T> rigid_body_modes(const Device& device, const Array<double>& coordinates, int dimensions) {
    const Block<T> modes = device.block<T>({Index(coordinates.size()), dimensions == 2 ? 3 : 6});
    const Vectors<T> mode = modes.view;
    const double* position = coordinates.data();
    device.for_each(mode.shape.rows, [=] KRYLITE_FN(Index i) {
        const int axis = i % dimensions;
        mode[{i, axis}] = 1;
        // Each rotation turns one axis towards the next, about the first node, since the origin may be far away.
        for (int from = 0; from < mode.shape.columns - dimensions; ++from) {
            const int to = (from + 1) % dimensions;
            if (axis == from) mode[{i, dimensions + from}] = position[to] - position[i - axis + to];
            if (axis == to) mode[{i, dimensions + from}] = position[i - axis + from] - position[from];
        }
    });
    return modes;
}

#define INSTANTIATE(T) template Block<T> rigid_body_modes<T>(const Device&, const Array<double>&, int);
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
