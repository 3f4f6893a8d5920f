#include "sparse/formats/row_engine.hpp"

namespace krylite::on_gpu {

template <class T>
void sum_of_blocks(const Device& device, Index blocks, const DotRequest<T>& dots) {
    const auto* all = reinterpret_cast<const Dots<T>*>(device.native.scratch->of_block);
    const auto* one = reinterpret_cast<const Wide<T>*>(all);
    if (dots.v) return sum_entries(device, {blocks}, dots.result, [=] KRYLITE_FN(Entry i) { return all[i.row]; });
    sum_entries(device, {blocks}, dots.only_uy(), [=] KRYLITE_FN(Entry i) { return one[i.row]; });
}

KRYLITE_INSTANTIATE(sum_of_blocks)

}  // namespace krylite::on_gpu
