#include <cublas_v2.h>

#include "sparse/cuda/vendor.cuh"
#include "sparse/formats/dense.hpp"

namespace krylite::on_gpu {

namespace {

constexpr std::size_t workspace_bytes = 32 << 20;

/// With a workspace of its own, cuBLAS allocates nothing during a solve.
struct Cublas {
    std::shared_ptr<void> workspace;
    Owned<cublasHandle_t> handle;
};

void check_cublas(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw machine_failure("cuBLAS failed: {}", cublasGetStatusString(status));
}

}  // namespace

void prepare_dense(const Device& device) {
    if (device.native.cublas) return;
    const auto cublas = std::make_shared<Cublas>();
    void* workspace = nullptr;
    check(cudaMalloc(&workspace, workspace_bytes));
    cublas->workspace = {workspace, cudaFree};
    cublasHandle_t handle = nullptr;
    check_cublas(cublasCreate(&handle));
    cublas->handle = {handle, cublasDestroy};
    device.native.cublas = cublas;
}

template <class T>
void multiply_dense(const Device& device, const T* a, Input<T> x, Vectors<T> y) {
    if (spoils_graph(device)) return;
    const auto& cublas = *static_cast<const Cublas*>(device.native.cublas.get());
    check_cublas(cublasSetStream(cublas.handle.get(), device.native.stream()));
    check_cublas(cublasSetWorkspace(cublas.handle.get(), cublas.workspace.get(), workspace_bytes));
    const T one = 1;
    const T zero = 0;
    constexpr cudaDataType type = vendor_type<T>;
    check_cublas(cublasGemmEx(cublas.handle.get(), CUBLAS_OP_T, CUBLAS_OP_N, y.shape.rows, y.shape.columns,
                              x.shape.rows, &one, a, type, x.shape.rows, x.data, type, int(x.stride), &zero, y.data,
                              type, int(y.stride), is_single<T> ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F,
                              CUBLAS_GEMM_DEFAULT));
}

KRYLITE_INSTANTIATE(multiply_dense)

}  // namespace krylite::on_gpu
