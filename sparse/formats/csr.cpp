#include "sparse/formats/csr_layout.hpp"

namespace krylite::KRYLITE_DEVICE {

template <class T>
Stored<T> store_csr(const Device& /*device*/, const DeviceCsr<T>& a, const StoragePlan& plan) {
    return store_csr_as(a, CsrLayout<T>{{a.rows, a.columns}, a.view(), plan.lanes}, plan);
}

KRYLITE_INSTANTIATE(store_csr)

}  // namespace krylite::KRYLITE_DEVICE
