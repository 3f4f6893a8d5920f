#include "sparse/bfloat16.hpp"

#include "core/algorithms.hpp"

namespace krylite::KRYLITE_DEVICE {

void round_to_bfloat16(const Device& device, const DeviceCsr<float>& matrix) {
    const MatrixView<float> a = matrix.view();
    const auto is_unsafe = [=] KRYLITE_FN(Index i) {
        const double own = a.at(i, i);
        double alike = 0, all = 0;
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            alike += greater(0.0, own * a.value[k]);
            all += magnitude(a.value[k]);
        }
        return own == 0 || alike > (1 + 1e-6) * own * own || all > 2.001 * magnitude(own);
    };
    if (find_first(device, a.rows, is_unsafe, matrix.walk())) return;
    float* value = matrix.value.data();
    const auto round_row = [=] KRYLITE_FN(Index i) {
        Offset diagonal = 0;
        float lost = 0;
        for (Offset k = a.begin(i), end = a.end(i); k < end; ++k) {
            if (a.column[k] == i) {
                diagonal = k;
                continue;
            }
            const float rounded = float_of((bits_of(value[k]) + 0x8000) & 0xffff0000);
            lost += value[k] - rounded;
            value[k] = rounded;
        }
        value[diagonal] += lost;
    };
    device.for_each(a.rows, round_row, matrix.walk());
}

}  // namespace krylite::KRYLITE_DEVICE
