// The tentative prolongation for given modes: an orthonormal basis of them on each aggregate.
#pragma once

#include "core/algorithms.hpp"
#include "sparse/algebra/galerkin_product.hpp"
#include "sparse/row_writer.hpp"

namespace krylite::KRYLITE_DEVICE {

/// Returns Q, where Q `coarse_modes` = `modes`. A mode that depends on the others within an aggregate, as a rotation
/// does about a line of nodes, leaves an empty column.
template <class T>
DeviceCsr<T> fit_modes(const Device& device, const Groups& groups, Input<Wide<T>> modes, Block<Wide<T>>& coarse_modes) {
    using W = Wide<T>;
    const int count = modes.shape.columns;
    const PatternView members = groups.members.pattern();
    const Block<W> basis = device.block<W>(modes.shape);
    device.copy(basis.view, modes);
    coarse_modes = device.block<W>({members.rows * count, count});
    const Vectors<W> q = basis.view;
    const Vectors<W> r = coarse_modes.view;
    device.for_each(members.rows, [=] KRYLITE_FN(Index group) {
        const Index* first = members.column + members.begin(group);
        const Index* last = members.column + members.end(group);
        const auto dot = [&](int u, int v) {
            W sum = 0;
            for (const Index* i = first; i < last; ++i) sum += inner(q[{*i, u}], q[{*i, v}]);
            return sum;
        };
        for (int c = 0; c < count; ++c) {
            const double before = real_part(dot(c, c));
            for (int earlier = 0; earlier < c; ++earlier) {
                const W along = dot(earlier, c);
                r[{group * count + earlier, c}] = along;
                for (const Index* i = first; i < last; ++i) q[{*i, c}] -= along * q[{*i, earlier}];
            }
            const double after = real_part(dot(c, c));
            const double norm = after > 1e-14 * before ? std::sqrt(after) : 0;
            r[{group * count + c, c}] = norm;
            for (const Index* i = first; i < last; ++i) q[{*i, c}] = norm > 0 ? q[{*i, c}] / norm : W(0);
        }
    });
    const Index* group = groups.of_row.data();
    return collect_rows<T>(device, modes.shape.rows, r.shape.rows, [=] KRYLITE_FN(Index i, RowWriter<T> & writer) {
        writer.begin(i);
        for (int c = 0; c < count && group[i] != no_group; ++c) writer.add(T(q[{i, c}]), group[i] * count + c);
    });
}

}  // namespace krylite::KRYLITE_DEVICE
