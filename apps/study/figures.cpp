#include "apps/study/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "apps/study/records.hpp"
#include "apps/study/trends.hpp"
#include "core/text.hpp"

namespace krylite::study {
namespace {

constexpr std::size_t most_lines = 28;  // the styles that a chart has
constexpr std::size_t most_bars = 200;

using Rows = std::vector<const StudyRow*>;

std::optional<double> measure_of(const StudyRow& row, const std::string& name) {
    const auto found = row.measures.find(name);
    return found == row.measures.end() ? std::nullopt : std::optional(found->second);
}

/// The figures of one part. An axis that changes the size of the problem, or else one of numbers, runs along x.
class PartFigures {
public:
    PartFigures(Rows rows, std::string prefix, std::vector<Figure>& figures)
        : rows_(std::move(rows)), prefix_(std::move(prefix)), figures_(figures) {
        for (std::size_t axis = 0; axis < rows_.front()->choices.size(); ++axis) {
            std::set<std::string_view> values;
            for (const StudyRow* row : rows_) values.insert(row->choices[axis].second);
            if (values.size() > 1) varied_.push_back(axis);
        }
        double most_growth = 1;
        for (const std::size_t axis : varied_) {
            if (!is_numeric(axis) && !refines_a_mesh(axis)) continue;
            const double rows_grow = axis_name(axis).ends_with("dimensions") ? 1 : growth(axis, "rows");
            if (rows_grow < most_growth) continue;
            most_growth = rows_grow;
            along_ = axis;
        }
        is_size_ = most_growth > 1;
    }

    void add_all() {
        add_curves("residual", "residual", "", "Residual against iteration", "iteration",
                   "The method's own estimate of ||b - A x|| / ||b||.");
        add_curves("residual_products", "residual", "products", "Residual against products with A", "products with A",
                   "The products of the method itself; those inside a preconditioner are not counted.");
        add_curves("residual_time", "residual", "seconds", "Residual against time", "seconds",
                   "Each curve starts when its own set-up ends.");
        add_curves("true_residual", "true_residual", "", "True residual against iteration", "iteration",
                   "||b - A x|| / ||b||, recomputed from each iterate.");
        add_curves("error", "error", "", "Error against iteration", "iteration",
                   "||x - x*|| / ||x*||, where x* solves the same system to rounding.");
        add_errors();
        add_measure("iterations", "iterations", "Iterations");
        if (along_) add_measure("time", "total_seconds", "Seconds for set-up and solve");
        add_measure("condition", "condition_number", "Condition estimate after preconditioning");
        if (std::ranges::none_of(rows_, [](const StudyRow* row) { return row->measures.contains("product_seconds"); }))
            return add_bars("setup_and_solve", "Set-up and solve time", {"setup_seconds", "solve_seconds"},
                            {"set-up", "solve"});
        add_measure("product", "product_seconds", "Seconds for one product");
        add_measure("bytes", "matrix_bytes", "Bytes of the stored matrix");
        add_measure("setup", "setup_seconds", "Seconds for the set-up");
    }

private:
    [[nodiscard]] const std::string& axis_name(std::size_t axis) const { return rows_.front()->choices[axis].first; }

    [[nodiscard]] bool is_numeric(std::size_t axis) const {
        return std::ranges::all_of(rows_, [&](const StudyRow* row) {
            return std::isfinite(parse_number(row->choices[axis].second).value_or(NAN));
        });
    }
    [[nodiscard]] bool refines_a_mesh(std::size_t axis) const {
        const bool names_meshes = axis_name(axis) == "problem.mesh" || axis_name(axis) == variant_axis;
        return names_meshes && growth(axis, "mesh_width") > 1 && growth(axis, "rows") > 1.5;
    }

    /// The largest ratio of the measure between rows that differ in this axis alone.
    [[nodiscard]] double growth(std::size_t axis, const std::string& measure) const {
        std::map<std::string, std::set<double>> seen;
        for (const StudyRow* row : rows_) {
            if (const double value = measure_of(*row, measure).value_or(0); value > 0)
                seen[label(*row, axis)].insert(value);
        }
        double ratio = 1;
        for (const auto& [others, values] : seen) ratio = std::max(ratio, *values.rbegin() / *values.begin());
        return ratio;
    }

    /// The choices that tell this row from others, but for up to two axes.
    [[nodiscard]] std::string label(const StudyRow& row, std::optional<std::size_t> without = {},
                                    std::optional<std::size_t> nor = {}) const {
        StudyRow shown;
        for (const std::size_t axis : varied_) {
            if (axis != without && axis != nor) shown.choices.push_back(row.choices[axis]);
        }
        return label_of(shown);
    }

    /// Where variants are compared at many sizes, one size is all that a figure without a size axis has room for.
    [[nodiscard]] bool shows_one_size() const { return is_size_ && varied_.size() > 1; }
    [[nodiscard]] Rows compared_rows() const {
        if (!shows_one_size()) return rows_;
        const auto size = [](const StudyRow* row) { return measure_of(*row, "rows").value_or(0); };
        const auto& largest = std::ranges::max(rows_, {}, size)->choices[*along_];
        Rows rows = rows_;
        std::erase_if(rows, [&](const StudyRow* row) { return row->choices[*along_] != largest; });
        return rows;
    }
    [[nodiscard]] std::optional<std::size_t> fixed_axis() const { return shows_one_size() ? along_ : std::nullopt; }
    [[nodiscard]] std::string compared_title(const std::string& title) const {
        if (!shows_one_size()) return title;
        return fmt::format("{}, {}", title, label_of({.choices = {compared_rows().front()->choices[*along_]}}));
    }

    void add(const std::string& name, LineChart chart, std::string caption) {
        if (std::ranges::all_of(chart.series, [](const Series& series) { return series.points.empty(); })) return;
        Figure figure{prefix_ + name, rows_.front()->part, "", std::move(caption)};
        for (const Series& series : chart.series) {
            if (series.exponent) figure.exponents.emplace_back(series.name, *series.exponent);
        }
        if (chart.series.size() > most_lines) {
            figure.caption += fmt::format(" Only the first {} of {} lines are drawn.", most_lines, chart.series.size());
            chart.series.resize(most_lines);
        }
        figure.svg = svg_of(chart);
        figures_.push_back(std::move(figure));
    }

    void add_curves(const std::string& name, const std::string& y, const std::string& x, const std::string& title,
                    const std::string& x_label, const std::string& caption) {
        LineChart chart{compared_title(title), x_label, y == "error" ? "relative error" : "relative residual"};
        chart.has_markers = false;
        for (const StudyRow* row : compared_rows()) {
            std::string legend = label(*row, fixed_axis());
            if (!*row) legend += fmt::format(" ({})", row->status);
            Series& series = chart.series.emplace_back(Series{legend});
            if (!row->curves.contains(y) || (!x.empty() && !row->curves.contains(x))) continue;
            const std::vector<double>& values = row->curves.at(y);
            for (std::size_t i = 0; i < values.size(); ++i)
                series.points.push_back({x.empty() ? double(i) : row->curves.at(x).at(i), values[i]});
        }
        add(name, std::move(chart), caption);
    }

    /// One for each choice of the other axes, from the runs that succeeded. With no `x`, that is the swept value.
    [[nodiscard]] std::vector<Series> series_of(const std::string& x, const std::string& y) const {
        std::vector<Series> all;
        for (const StudyRow* row : rows_) {
            const std::string name = label(*row, along_);
            auto series = std::ranges::find(all, name, &Series::name);
            if (series == all.end()) series = all.insert(series, {name});
            const auto place = x.empty() ? parse_number(row->choices[*along_].second) : measure_of(*row, x);
            if (const auto value = measure_of(*row, y); *row && place && value)
                series->points.push_back({*place, *value});
        }
        for (Series& series : all) {
            std::ranges::sort(series.points, {}, &Point::x);
            if (!x.empty()) series.exponent = fitted_exponent(series.points);
        }
        return all;
    }

    void add_errors() {
        for (const auto& [measure, name] :
             {std::pair("l2_error", "L2 error"), std::pair("max_error", "Largest error")}) {
            if (!is_size_) {
                add_measure(measure, measure, name);
                continue;
            }
            add(measure,
                {.title = fmt::format("{} against mesh width", name),
                 .x_label = "mesh width h",
                 .y_label = "error against the exact solution",
                 .log_x = true,
                 .exponent_name = "order",
                 .series = series_of("mesh_width", measure)},
                "The observed order is the p of the least-squares fit c h^p to all the runs that converged.");
        }
    }

    void add_measure(const std::string& name, const std::string& measure, const std::string& title) {
        if (!along_) return add_bars(name, title, {measure}, {});
        LineChart chart{fmt::format("{} against {}", title, is_size_ ? "size" : axis_name(*along_)),
                        is_size_ ? "rows n" : axis_name(*along_), lower_case(title)};
        chart.series = series_of(is_size_ ? "rows" : "", measure);
        std::set<double> places;
        for (const Series& series : chart.series) {
            for (const Point& point : series.points) places.insert(point.x);
        }
        if (places.empty()) return;
        chart.log_x = is_size_ || (*places.begin() > 0 && *places.rbegin() > 20 * *places.begin());
        std::string caption = is_size_ ? "The exponent is the p of the least-squares fit c n^p." : "";
        if (measure.ends_with("seconds")) {
            if (chart.series.size() > 1) caption += fmt::format(" Fastest: {}.", leaders(chart.series));
            if (!is_size_) caption += fmt::format(" Best value: {}.", best_places(chart.series));
        }
        add(name, std::move(chart), caption);
    }

    /// The last axis names the bars, and the others their groups.
    void add_bars(const std::string& name, const std::string& title, const std::vector<std::string>& measures,
                  std::vector<std::string> layers) {
        BarChart chart{compared_title(title), std::move(layers)};
        std::optional<std::size_t> last;
        for (const std::size_t axis : varied_) last = axis == fixed_axis() ? last : axis;
        bool has_values = false;
        for (const StudyRow* row : compared_rows()) {
            Bar bar{label(*row, last, fixed_axis()), last ? label_of({.choices = {row->choices[*last]}}) : ""};
            double total = 0;
            for (const std::string& measure : measures) {
                if (const auto value = measure_of(*row, measure); *row && value)
                    total += bar.values.emplace_back(*value);
            }
            has_values = has_values || !bar.values.empty();
            bar.text = !*row ? row->status : bar.values.empty() ? "none" : measure_text(measures.front(), total);
            chart.bars.push_back(std::move(bar));
        }
        if (!has_values) return;
        std::string caption;
        if (chart.bars.size() > most_bars) {
            caption = fmt::format("Only the first {} of {} bars are drawn.", most_bars, chart.bars.size());
            chart.bars.resize(most_bars);
        }
        figures_.push_back({prefix_ + name, rows_.front()->part, svg_of(chart), caption});
    }

    Rows rows_;
    std::string prefix_;
    std::vector<Figure>& figures_;
    std::vector<std::size_t> varied_;
    std::optional<std::size_t> along_;
    bool is_size_ = false;
};

}  // namespace

std::vector<Figure> figures_of(const std::vector<StudyRow>& rows) {
    std::vector<Figure> figures;
    int number = 0;
    for (const std::span<const StudyRow> span : parts_of(rows)) {
        Rows part;
        for (const StudyRow& row : span) part.push_back(&row);
        const std::string prefix = part.front()->part.empty() ? "" : fmt::format("{}_", ++number);
        PartFigures(std::move(part), prefix, figures).add_all();
    }
    return figures;
}

}  // namespace krylite::study
