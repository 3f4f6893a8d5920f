// The vendor's CSR product.
#include "core/algorithms.hpp"
#include "sparse/cuda/vendor.cuh"
#include "sparse/formats/storage.hpp"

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
    Array<Index> row_start;
    std::shared_ptr<void> workspace;
    Owned<cusparseSpMatDescr_t> matrix;
    Owned<cusparseDnVecDescr_t> in, out;

    template <class Call, class Last>
    void call(const Device& device, Call function, Last last) {
        const T one = 1;
        const T zero = 0;
        check(function(cusparse_of(device), CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(), in.get(), &zero,
                       out.get(), vendor_type<T>, CUSPARSE_SPMV_CSR_ALG1, last));
    }

    void apply(const Device& device, Input<T> x, Vectors<T> y) override {
        if (spoils_graph(device)) return;
        for (int c = 0; c < x.shape.columns; ++c) {
            check(cusparseDnVecSetValues(in.get(), const_cast<T*>(x.column(c))));
            check(cusparseDnVecSetValues(out.get(), y.column(c)));
            call(device, cusparseSpMV, workspace.get());
        }
    }
};

}  // namespace

template <class T>
Stored<T> store_for_cusparse(const Device& device, const DeviceCsr<T>& a, const StoragePlan& plan) {
    if (a.nonzeros() == 0) return store_csr(device, a, plan);  // cuSPARSE takes no empty arrays
    if (a.nonzeros() > INT32_MAX)
        throw bad_input("storage.kernel=cusparse takes fewer than 2^31 non-zeros. Try storage.kernel=auto");
    auto stored = std::make_unique<CusparseCsr<T>>(a);
    const Offset* start = a.row_start.data();
    stored->row_start =
        tabulate<Index>(device, a.row_start.size(), [=] KRYLITE_FN(Offset i) { return Index(start[i]); });
    cusparseSpMatDescr_t matrix = nullptr;
    check(cusparseCreateCsr(&matrix, a.rows, a.columns, a.nonzeros(), stored->row_start.data(), a.column.data(),
                            a.value.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                            vendor_type<T>));
    stored->matrix = {matrix, cusparseDestroySpMat};

    const Array<T> x = device.zeros<T>(a.columns);
    const Array<T> y = device.zeros<T>(a.rows);
    stored->in = describe_vector(a.columns, x.data());
    stored->out = describe_vector(a.rows, y.data());
    std::size_t bytes = 0;
    stored->call(device, cusparseSpMV_bufferSize, &bytes);
    stored->workspace = device.allocate(bytes);
    stored->call(device, cusparseSpMV_preprocess, stored->workspace.get());
    stored->bytes = a.value.bytes() + a.column.bytes() + stored->row_start.bytes();
    return stored;
}

KRYLITE_INSTANTIATE(store_for_cusparse)

}  // namespace krylite::on_gpu
