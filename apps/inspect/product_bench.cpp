#include "apps/inspect/product_bench.hpp"

#include <limits>

#include "apps/inspect/product_check.hpp"
#include "apps/run/stopwatch.hpp"

namespace krylite::app {
namespace {

constexpr std::size_t wanted_samples = 100;
constexpr std::size_t fewest_samples = 3;
constexpr double seconds_allowed = 3;

void compare_with_vendor(std::vector<ProductTiming>& timings) {
    const auto vendor = std::ranges::find_if(timings, [](const ProductTiming& row) {
        return storage_option::kernel.choice<StorageKernel>(row.layout.options()) == StorageKernel::cusparse;
    });
    if (vendor == timings.end() || !vendor->correct) return;
    for (ProductTiming& timing : timings) {
        if (timing.samples > 0) timing.speed_up = vendor->seconds / timing.seconds;
    }
}

template <class T>
ProductBench bench_typed(const Context& context, Csr<T> matrix, const Options& options,
                         const std::function<void(const Layout&)>& announce) {
    ProductBench bench{matrix.rows, matrix.columns, matrix.nonzeros(), copy_bandwidth(context)};
    Offset longest_row = 0;
    for (Index row = 0; row < matrix.rows; ++row) {
        longest_row = std::max(longest_row, matrix.row_start[row + 1] - matrix.row_start[row]);
    }
    const ProductCheck<T> check(matrix.view());
    const std::vector<T> unwritten(matrix.rows, std::numeric_limits<double>::quiet_NaN());
    const Matrix<T> a(context, std::move(matrix));
    const Vector<T> x(context, check.x());
    Vector<T> y(context, unwritten);

    const auto measure = [&](const Layout& layout, Product<T>* product) {
        ProductTiming& timing = bench.timings.emplace_back(ProductTiming{layout});
        if (product == nullptr) return;
        if (announce) announce(layout);
        const std::vector<double> samples = sample_seconds(context, [&] { product->apply(x, y); });
        y.assign(unwritten);
        product->apply(x, y);
        timing.correct = check.accepts(y.to_host());
        timing.samples = int(samples.size());
        timing.seconds = median(samples);
        timing.effective_bandwidth = double(bench.nonzeros) * (sizeof(T) + sizeof(Index)) / timing.seconds;
        timing.bandwidth = double(layout.storage.bytes + (x.size() + y.size()) * sizeof(T)) / timing.seconds;
        timing.copy_share = timing.bandwidth / bench.copy_bandwidth;
    };
    for_each_layout<T>(a, Index(longest_row), options, Compare::formats_and_kernels, measure);
    if (context.name() != "cpu") compare_with_vendor(bench.timings);
    return bench;
}

}  // namespace

double copy_bandwidth(const Context& context) {
    const std::size_t bytes = std::size_t{context.name() == "cpu" ? 128U : 512U} << 20;  // well beyond the caches
    std::shared_ptr<void> from = context.allocate(bytes);
    std::shared_ptr<void> to = context.allocate(bytes);
    Stopwatch stopwatch(context);
    std::vector<double> seconds;
    for (int pass = 0; pass < 9; ++pass, std::swap(from, to)) {
        context.copy(to.get(), from.get(), bytes);
        const double lap = stopwatch.lap();
        if (pass >= 2) seconds.push_back(lap);  // by now every page of both has been written
    }
    return 2 * double(bytes) / median(seconds);
}

std::vector<double> sample_seconds(const Context& context, const std::function<void()>& work) {
    const double batch_seconds = context.name() == "cpu" ? 2e-5 : 2e-3;
    Stopwatch stopwatch(context);
    work();
    stopwatch.lap();
    work();
    const auto batch = int(std::clamp(std::ceil(batch_seconds / stopwatch.lap()), 1.0, 200.0));
    std::vector<double> samples;
    double spent = 0;
    while (samples.size() < (spent < seconds_allowed ? wanted_samples : fewest_samples)) {
        for (int call = 0; call < batch; ++call) work();
        const double seconds = stopwatch.lap();
        spent += seconds;
        samples.push_back(seconds / batch);
    }
    return samples;
}

ProductBench bench_products(const Context& context, AnyCsr matrix, const Options& options,
                            const std::function<void(const Layout&)>& announce) {
    return std::visit([&](auto& a) { return bench_typed(context, std::move(a), options, announce); }, matrix);
}

}  // namespace krylite::app
