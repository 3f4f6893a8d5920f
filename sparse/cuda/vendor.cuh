// What calls to cuSPARSE and cuBLAS share.
#pragma once

#include <cusparse.h>

#include "core/device.hpp"
#include "core/error.hpp"

namespace krylite::on_gpu {

template <class T>
constexpr cudaDataType vendor_type =
    is_complex<T> ? (is_single<T> ? CUDA_C_32F : CUDA_C_64F) : (is_single<T> ? CUDA_R_32F : CUDA_R_64F);

inline void check(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) throw machine_failure("cuSPARSE failed: {}", cusparseGetErrorString(status));
}

/// A library's kernels cannot go into a graph that is built node by node. If one is being built, this marks it as
/// useless, and the call must be left out.
inline bool spoils_graph(const Device& device) {
    if (device.graph == nullptr) return false;
    device.graph->lacks_work = true;
    return true;
}

/// The device's handle, on its current stream.
inline cusparseHandle_t cusparse_of(const Device& device) {
    auto handle = static_cast<cusparseHandle_t>(device.native.cusparse.get());
    if (handle == nullptr) {
        check(cusparseCreate(&handle));
        device.native.cusparse = Owned<cusparseHandle_t>(handle, cusparseDestroy);
    }
    check(cusparseSetStream(handle, device.native.stream()));
    return handle;
}

}  // namespace krylite::on_gpu
