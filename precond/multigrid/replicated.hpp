// The last levels on several ranks: each rank gets the whole right-hand side, and cycles on a hierarchy of its own.
#pragma once

#include <algorithm>

#include "precond/multigrid/hierarchy.hpp"
#include "sparse/distributed/distributed.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class Replicated : public Preconditioner<T> {
public:
    Replicated(const Surroundings& around, const SystemMatrix<T>& matrix, const HierarchySettings& settings)
        : first_row_(matrix.first_row(around.device)), own_(matrix.a.rows) {
        const DeviceCsr<T> whole = replicate(around.device, matrix.a, matrix.off_diagonal);
        const Device alone = around.device.alone();
        hierarchy_.emplace(Surroundings{alone, around.options, around.demands, around.log},
                           derived_from(alone, matrix, whole), Nodes<T>{matrix.known_node_size, {}}, settings);
    }

    void reserve(const Device& device, int columns) override { hierarchy_->reserve(device.alone(), columns); }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const Vectors<T> b = hierarchy_->b();
        for (int c = 0; c < x.shape.columns; ++c) {
            device.copy(own_.data(), x.column(c), x.shape.rows);
            device.wait();
            std::vector<Wide<T>> all(b.shape.rows, Wide<T>(0));
            std::ranges::transform(own_, all.begin() + first_row_, [](T value) { return Wide<T>(value); });
            device.ranks->merge({reinterpret_cast<double*>(all.data()), all.size() * sizeof(Wide<T>) / 8});
            const std::vector<T> rounded(all.begin(), all.end());
            device.copy(b.column(c), rounded.data(), b.shape.rows);
        }
        hierarchy_->solve(device.alone(), 0);
        for (int c = 0; c < x.shape.columns; ++c)
            device.copy(y.column(c), hierarchy_->x().column(c) + first_row_, y.shape.rows);
    }

private:
    Offset first_row_;
    std::vector<T> own_;
    std::optional<Hierarchy<T>> hierarchy_;
};

}  // namespace krylite::KRYLITE_DEVICE
