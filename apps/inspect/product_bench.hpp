// What `krylite bench` measures: one product in every format and kernel.
#pragma once

#include "apps/inspect/layouts.hpp"
#include "core/matrix_data.hpp"

namespace krylite::app {

/// Of a skipped layout, only `layout` is filled in.
struct ProductTiming {
    Layout layout;
    double seconds = 0;  ///< the median
    int samples = 0;
    bool correct = false;
    double effective_bandwidth = 0;    ///< bytes a second, counting a value and a 32-bit index for each non-zero
    double bandwidth = 0;              ///< bytes a second of the stored matrix, x and y
    double copy_share = 0;             ///< `bandwidth` over the copy bandwidth
    std::optional<double> speed_up{};  ///< over cuSPARSE, where that ran
};

struct ProductBench {
    Index rows = 0, columns = 0;
    Offset nonzeros = 0;
    double copy_bandwidth = 0;             ///< bytes read and written a second
    std::vector<ProductTiming> timings{};  ///< the first is what `auto` takes
};

/// The seconds that one call takes, up to 100 times. A sample is a batch of calls, long enough to hide
/// the wait for the device or the reading of the clock.
std::vector<double> sample_seconds(const Context& context, const std::function<void()>& work);

/// `announce`, which may be empty, is called before each layout is timed.
ProductBench bench_products(const Context& context, AnyCsr matrix, const Options& options,
                            const std::function<void(const Layout&)>& announce = {});

/// Bytes read and written a second by a large copy within the context's memory.
double copy_bandwidth(const Context& context);

}  // namespace krylite::app
