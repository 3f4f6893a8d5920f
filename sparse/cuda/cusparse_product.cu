// The vendor's CSR product.
#include "core/algorithms.hpp"
#include "sparse/cuda/vendor.cuh"
#include "sparse/storage.hpp"

namespace krylite::on_gpu {

namespace {

template <class T>
Owned<cusparseDnVecDescr_t> describe_vector(Index size, T* values) {
    cusparseDnVecDescr_t vector = nullptr;
    check(cusparseCreateDnVec(&vector, size, values, vendor_type<T>));
    return {vector, cusparseDestroyDnVec};
}

template <class T>
struct CusparseCsr : CsrKernel<T> {
    using CsrKernel<T>::CsrKernel;
    std::shared_ptr<void> converted_indices, workspace;
    Owned<cusparseSpMatDescr_t> matrix;
    Owned<cusparseDnVecDescr_t> in, out;

    template <class Call, class Last>
    void call(Call function, Last last) {
        const T one = 1;
        const T zero = 0;
        check(function(cusparse_of(this->device), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), in.get(), &zero,
                       out.get(), vendor_type<T>, CUSPARSE_SPMV_CSR_ALG1, last));
    }

    void apply(Input<T> x, Vectors<T> y) override {
        for (int c = 0; c < x.shape.columns; ++c) {
            check(cusparseDnVecSetValues(in.get(), const_cast<T*>(x.column(c))));
            check(cusparseDnVecSetValues(out.get(), y.column(c)));
            call(cusparseSpMV, workspace.get());
        }
    }
};

template <class To, class From>
std::shared_ptr<void> converted(Device& device, const Array<From>& indices) {
    const From* from = indices.data();
    return tabulate<To>(device, indices.size(), [=] KRYLITE_FN(Offset k) { return To(from[k]); }).owner();
}

}  // namespace

template <class T>
Stored<T> store_for_cusparse(Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    if (a.nonzeros() == 0) return store_csr(device, a, plan);  // cuSPARSE takes no empty arrays
    auto stored = std::make_unique<CusparseCsr<T>>(device, a);
    // cuSPARSE wants one width for both kinds of index.
    const bool narrow = a.nonzeros() <= INT32_MAX;
    stored->converted_indices = narrow ? converted<Index>(device, a.row_start) : converted<Offset>(device, a.column);
    void* indices = stored->converted_indices.get();
    const cusparseIndexType_t type = narrow ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, a.rows, a.columns, a.nonzeros(), narrow ? indices : a.row_start.data(),
                            narrow ? a.column.data() : indices, a.value.data(), type, type, CUSPARSE_INDEX_BASE_ZERO,
                            vendor_type<T>));
    stored->matrix = {matrix, cusparseDestroySpMat};

    const Array<T> x = device.zeros<T>(a.columns);
    const Array<T> y = device.zeros<T>(a.rows);
    stored->in = describe_vector(a.columns, x.data());
    stored->out = describe_vector(a.rows, y.data());
    std::size_t bytes = 0;
    stored->call(cusparseSpMV_bufferSize, &bytes);
    stored->workspace = device.allocate(bytes);
    stored->call(cusparseSpMV_preprocess, stored->workspace.get());
    stored->bytes = a.value.bytes() + (narrow ? 4 : 8) * (a.nonzeros() + a.rows + 1);
    return stored;
}

KRYLITE_INSTANTIATE_FORMAT(store_for_cusparse)

}  // namespace krylite::on_gpu
