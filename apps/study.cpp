#include "krylite/study.hpp"

#include <algorithm>

#include "apps/input.hpp"
#include "apps/interrupt.hpp"
#include "apps/progress_line.hpp"
#include "apps/standard_streams.hpp"
#include "apps/study/records.hpp"
#include "core/text.hpp"

namespace krylite::app {
namespace {

StudyResult run_with_progress(const StudyArguments& arguments) {
    StudySettings settings{.folder = arguments.folder};
    for (const std::string& setting : arguments.settings) {
        const auto [key, value] = key_and_value(setting);
        settings.overrides[std::string(key)] = value;
    }
    ProgressLine progress;
    settings.monitor = [&, shows = ProgressLine::has_terminal()](std::size_t finished, std::size_t total,
                                                                 const std::string& label) {
        if (shows) {
            progress.show(fmt::format("[{:<20}] {}/{} {}", std::string(20 * finished / total, '#'), finished, total,
                                      printable(study::shortened(label, 34))));
        }
        return !was_interrupted();
    };
    return run_study(arguments.input, settings);
}

std::string outcome_text(const StudyRow& row) {
    if (!row) return fmt::format("{}: {}", row.status, row.message);
    const auto text = [&](const char* name) { return study::measure_text(name, row.measures.at(name)); };
    if (!row.measures.contains("iterations"))
        return fmt::format("product {}, setup {}, {}", text("product_seconds"), text("setup_seconds"),
                           text("matrix_bytes"));
    return fmt::format("{} iterations, setup {}, solve {}", text("iterations"), text("setup_seconds"),
                       text("solve_seconds"));
}

void print_part(std::span<const StudyRow> rows) {
    const auto label = [](const StudyRow& row) {
        return printable(study::as_unicode(study::label_of({.choices = row.choices})));
    };
    std::size_t width = 0;
    for (const StudyRow& row : rows) width = std::max(width, label(row).size());
    if (!rows.front().part.empty()) fmt::print("{}\n", printable(rows.front().part));
    for (const StudyRow& row : rows) fmt::print("  {:<{}}  {}\n", label(row), width, printable(outcome_text(row)));
}

}  // namespace

Exit run_study_command(const StudyArguments& arguments) {
    catch_interrupts();
    defer_interrupts(true);
    const auto [rows, planned, folder] = run_with_progress(arguments);
    for (const auto part : study::parts_of(rows)) print_part(part);
    const auto succeeded = std::ranges::count_if(rows, &StudyRow::operator bool);
    if (rows.size() < planned) {
        tell(fmt::format("interrupted after {} of {} runs; the same command goes on from there\n", rows.size(),
                         planned));
        return Exit::not_solved;
    }
    fmt::print("{} of {} runs succeeded, {} reused; open {}\n", succeeded, planned,
               std::ranges::count_if(rows, &StudyRow::reused), (folder / "report.html").string());
    const bool has_wrong_product = std::ranges::count(rows, "wrong", &StudyRow::status) > 0;
    if (succeeded > 0 && !has_wrong_product) return Exit::success;
    tell(fmt::format("not solved: {}\n", has_wrong_product ? "a product is wrong" : "no run succeeded"));
    return Exit::not_solved;
}

}  // namespace krylite::app
