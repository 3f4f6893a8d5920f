#include "precond/user_data.hpp"

#include "sparse/ordering/renumbering.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
Block<T> gathered(const Device& device, const Block<T>& vectors, const Array<Index>& rows) {
    if (!vectors.view) return {};
    Block<T> result = device.block<T>({Index(rows.size()), vectors.view.shape.columns});
    // Loops take only a few vectors at a time.
    for (int c = 0; c < vectors.view.shape.columns; ++c)
        gather<T>(device, rows.data(), vectors.view.slice(c, 1), result.view.slice(c, 1));
    return result;
}

}  // namespace

template <class T>
UserData<T> UserData<T>::of_rows(const Device& device, const Array<Index>& rows) const {
    UserData result{.null_space = gathered(device, null_space, rows),
                    .near_null_space = gathered(device, near_null_space, rows)};
    for (const auto& [key, table] : tables) result.tables.emplace(key, gathered(device, table, rows));
    return result;
}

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

KRYLITE_INSTANTIATE_DOUBLE_CLASS(UserData)
KRYLITE_INSTANTIATE_DOUBLE(rigid_body_modes)

}  // namespace krylite::KRYLITE_DEVICE
