#include "apps/input.hpp"
#include "apps/inspect/storage_json.hpp"
#include "apps/layout_table.hpp"
#include "apps/progress_line.hpp"
#include "apps/standard_streams.hpp"

namespace krylite::app {
namespace {

ProductBench bench_with_progress(const Context& context, const Options& options) {
    AnyCsr matrix = load_and_tell_notes(options);
    ProgressLine progress;
    return bench_products(context, std::move(matrix), options, [&](const Layout& layout) {
        if (ProgressLine::has_terminal()) progress.show("timing " + layout_name(layout));
    });
}

std::string timing_columns(const ProductTiming& timing) {
    return fmt::format(" {:>9.4g} {:>9.1f} {:>7.0f}% {:>11} {:>9.3f}  {}", timing.seconds * 1e3,
                       timing.effective_bandwidth / 1e9, 100 * timing.copy_share,
                       timing.speed_up ? fmt::format("{:.2f}x", *timing.speed_up) : "-",
                       timing.layout.setup_seconds * 1e3, timing.correct ? "ok" : "WRONG");
}

void print_table(const Context& context, const ProductBench& bench) {
    fmt::print("matrix  {} x {}, {} non-zeros\n", bench.rows, bench.columns, bench.nonzeros);
    fmt::print("device  {} ({}), copies {:.1f} GB/s\n", context.name(), context.hardware(), bench.copy_bandwidth / 1e9);
    std::vector<Layout> layouts(bench.timings.size());
    std::ranges::transform(bench.timings, layouts.begin(), &ProductTiming::layout);
    print_layouts(layouts, "        ms eff. GB/s  of copy vs cuSPARSE set-up ms  check",
                  [&](std::size_t row) { return timing_columns(bench.timings[row]); });
}

}  // namespace

Exit bench(const InputArguments& arguments) {
    const Options options = configure(arguments);
    const Context context(options.get("device"));
    const ProductBench measured = bench_with_progress(context, options);
    if (arguments.json) {
        fmt::print("{}", bench_json(measured));
    } else {
        print_table(context, measured);
    }
    Exit outcome = Exit::success;
    for (const ProductTiming& timing : measured.timings) {
        if (timing.samples == 0 || timing.correct) continue;
        tell(fmt::format("wrong result: {} differs from the host's product\n", layout_name(timing.layout)));
        outcome = Exit::not_solved;
    }
    return outcome;
}

}  // namespace krylite::app
