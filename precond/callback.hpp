// The caller's own function as an operator.
#pragma once

#include <functional>
#include <vector>

#include "precond/preconditioner.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
class CallbackOperator : public Preconditioner<T> {
public:
    explicit CallbackOperator(const Callback<T>& callback) : callback_(callback) {}

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        const Index rows = x.shape.rows;
        for (int c = 0; c < x.shape.columns; ++c) {
            // Only the CPU can look at the stop mask. On a GPU one call too many is harmless.
            if (!is_gpu && device.stop_mask.closed(c)) continue;
            if (!is_gpu || !callback_.on_host) {
                callback_.apply(x.column(c), y.column(c));
                continue;
            }
            staged_.resize(2 * std::size_t(rows));
            device.copy(staged_.data(), x.column(c), rows);
            device.wait();
            callback_.apply(staged_.data(), staged_.data() + rows);
            device.copy(y.column(c), staged_.data() + rows, rows);
        }
    }

private:
    Callback<T> callback_;
    std::vector<T> staged_;
};

}  // namespace krylite::KRYLITE_DEVICE
