#include "apps/study/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "apps/study/records.hpp"

namespace krylite::study {
namespace {

constexpr double width = 720, line_height = 19, letter_width = 7;
constexpr double plot_left = 72, plot_right = 696, plot_top = 44, plot_bottom = 330;

/// Okabe and Ito's colours, which colour-blind readers can tell apart, without the yellow.
constexpr std::array colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333"};
constexpr std::array dashes{"none", "7 4", "2 3", "9 3 2 3"};

std::string text_at(double x, double y, std::string_view text, std::string_view attributes = "") {
    return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped(text));
}

std::string box_at(double x, double y, double length, std::size_t colour) {
    return fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='13' fill='{}'/>\n", x, y - 11, length,
                       colours[colour % colours.size()]);
}

std::string document(std::string_view title, double height, std::string_view body) {
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' role='img' "
        "font-family='Helvetica, Arial, sans-serif' font-size='12' fill='#222'>\n<title>{2}</title>\n"
        "<rect width='{0}' height='{1}' fill='white'/>\n{3}{4}</svg>\n",
        width, height, escaped(title), text_at(16, 24, shortened(title, 80), "font-size='14' font-weight='bold'"),
        body);
}

/// An axis: its range, on a linear or logarithmic scale, and where that lies in the picture.
class Scale {
public:
    Scale(bool is_log, double from, double to) : is_log_(is_log), from_(from), to_(to) {
        if (!is_log) {
            low_ = 0;
            high_ = 0;
        }
    }

    [[nodiscard]] bool takes(double value) const { return !is_log_ || value > 0; }
    void include(double value) {
        low_ = std::min(low_, level(value));
        high_ = std::max(high_, level(value));
    }
    /// Call it once, after the last `include`.
    void add_margins() {
        if (low_ > high_) {
            low_ = 0;
            high_ = 0;
        }
        const double margin = std::max(0.04 * (high_ - low_), is_log_ ? (0.4 - (high_ - low_)) / 2 : 0);
        if (is_log_) low_ -= margin;
        high_ += margin > 0 ? margin : 1;
    }
    [[nodiscard]] double place(double value) const {
        return from_ + (level(value) - low_) / (high_ - low_) * (to_ - from_);
    }

    [[nodiscard]] std::vector<double> ticks() const {
        std::vector<double> values;
        const auto add = [&](double value) {
            if (level(value) >= low_ && level(value) <= high_) values.push_back(value);
        };
        if (!is_log_) {
            const double rough = (high_ - low_) / 7;
            const double power = std::pow(10, std::floor(std::log10(rough)));
            const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
            for (int i = 0; i <= 7; ++i) add((std::ceil(low_ / step) + i) * step);
            return values;
        }
        const int step = int((high_ - low_) / 9) + 1;
        for (int power = int(std::floor(low_ / step)) * step; power <= high_; power += step) {
            for (const int digit : {1, 2, 3, 5, 7}) {
                const double widest = digit == 1 ? high_ - low_ : digit == 2 || digit == 5 ? 2.7 : 1;
                if (high_ - low_ <= widest) add(digit * std::pow(10, power));
            }
        }
        return values;
    }

private:
    [[nodiscard]] double level(double value) const { return is_log_ ? std::log10(value) : value; }

    bool is_log_;
    double from_, to_;
    double low_ = std::numeric_limits<double>::max();
    double high_ = std::numeric_limits<double>::lowest();
};

std::string grid(const LineChart& chart, const Scale& x, const Scale& y) {
    std::string lines;
    std::string svg;
    for (const double tick : x.ticks()) {
        lines += fmt::format("M{:.1f} {}V{}", x.place(tick), plot_top, plot_bottom);
        svg += text_at(x.place(tick), plot_bottom + 16, fmt::format("{:g}", tick), "text-anchor='middle'");
    }
    for (const double tick : y.ticks()) {
        lines += fmt::format("M{} {:.1f}H{}", plot_left, y.place(tick), plot_right);
        svg += text_at(plot_left - 6, y.place(tick) + 4, fmt::format("{:g}", tick), "text-anchor='end'");
    }
    svg += fmt::format("<path d='{}' stroke='#e3e3e3'/>\n<path d='M{} {}V{}H{}' fill='none' stroke='#555'/>\n", lines,
                       plot_left, plot_top, plot_bottom, plot_right);
    svg += text_at((plot_left + plot_right) / 2, plot_bottom + 36, chart.x_label, "text-anchor='middle'");
    return svg +
           text_at(-(plot_top + plot_bottom) / 2, 18, chart.y_label, "text-anchor='middle' transform='rotate(-90)'");
}

/// Keeps the first, highest, lowest and last point of each pixel column, which draws the same line as all would.
std::vector<Point> thinned(const std::vector<Point>& points) {
    std::vector<Point> kept;
    for (auto first = points.begin(); first != points.end();) {
        const auto end = std::find_if(first, points.end(), [&](const Point& next) { return next.x >= first->x + 1; });
        if (end - first <= 4) {
            kept.insert(kept.end(), first, end);
        } else {
            const auto [low, high] = std::ranges::minmax_element(first, end, {}, &Point::y);
            kept.insert(kept.end(), {*first, *std::min(low, high), *std::max(low, high), *(end - 1)});
        }
        first = end;
    }
    return kept;
}

std::string line(const std::vector<Point>& points, std::size_t number, bool has_markers) {
    const char* colour = colours[number % colours.size()];
    std::string corners;
    std::string markers;
    for (const auto& [x, y] : points) {
        corners += fmt::format("{:.1f},{:.1f} ", x, y);
        if (has_markers || points.size() == 1)
            markers += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n", x, y, colour);
    }
    return fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='1.8' stroke-dasharray='{}'/>\n{}",
                       corners, colour, dashes[number / colours.size() % dashes.size()], markers);
}

/// Returns where it ends.
double add_legend(const LineChart& chart, std::string& svg) {
    std::vector<std::string> names;
    std::size_t longest = 0;
    for (const auto& [name, points, exponent] : chart.series) {
        const std::string fit = exponent ? fmt::format("{} {:.2f}", chart.exponent_name, *exponent) : "";
        names.push_back(shortened(name, 70) + (name.empty() || fit.empty() ? "" : ": ") + fit);
        longest = std::max(longest, names.back().size());
    }
    const auto columns =
        std::max<std::size_t>(1, std::size_t((plot_right - plot_left) / (longest * letter_width + 44)));
    double y = plot_bottom + 42;
    for (std::size_t i = 0; longest > 0 && i < names.size(); ++i) {
        if (i % columns == 0) y += line_height;
        const double x = plot_left + double(i % columns) * (plot_right - plot_left) / double(columns);
        svg += line({{x, y - 4}, {x + 26, y - 4}}, i, false) + text_at(x + 32, y, names[i]);
    }
    return y;
}

double total_of(const Bar& bar) {
    double total = 0;
    for (const double value : bar.values) total += value;
    return total;
}

/// The value that fills the width. A bar beyond it, which would flatten all the others, is drawn with a break.
double full_length(const std::vector<Bar>& bars) {
    std::vector<double> totals;
    for (const Bar& bar : bars) {
        if (total_of(bar) > 0) totals.push_back(total_of(bar));
    }
    if (totals.empty()) return 1;
    std::ranges::sort(totals);
    return *std::prev(std::ranges::upper_bound(totals, 20 * totals[totals.size() / 2]));
}

}  // namespace

std::string escaped(std::string_view text) {
    std::string safe;
    for (const char c : as_unicode(text)) {
        if (c == '&' || c == '<' || c == '>' || c == '"' || c == '\'') {
            safe += fmt::format("&#{};", int(c));
        } else {
            safe += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
        }
    }
    return safe;
}

std::string svg_of(const LineChart& chart) {
    Scale x(chart.log_x, plot_left, plot_right);
    Scale y(chart.log_y, plot_bottom, plot_top);
    std::vector<Series> all = chart.series;
    for (Series& series : all) {
        std::erase_if(series.points, [&](const Point& point) { return !x.takes(point.x) || !y.takes(point.y); });
        for (const Point& point : series.points) {
            x.include(point.x);
            y.include(point.y);
        }
    }
    x.add_margins();
    y.add_margins();
    std::string svg = grid(chart, x, y);
    for (std::size_t i = 0; i < all.size(); ++i) {
        for (Point& point : all[i].points) point = {x.place(point.x), y.place(point.y)};
        svg += line(thinned(all[i].points), i, chart.has_markers);
    }
    const double bottom = add_legend(chart, svg);
    return document(chart.title, bottom + 14, svg);
}

std::string svg_of(const BarChart& chart) {
    constexpr std::size_t longest_name = 40;
    double left = 0;
    for (const Bar& bar : chart.bars)
        left = std::max(left, 32 + double(std::min(bar.name.size(), longest_name)) * letter_width);
    const double largest = full_length(chart.bars);
    std::string svg;
    double y = 32;
    if (!chart.layers.empty()) y += line_height;
    for (std::size_t i = 0; i < chart.layers.size(); ++i) {
        const double x = left + 90 * double(i);
        svg += box_at(x, y - 4, 13, i) + text_at(x + 18, y - 4, chart.layers[i]);
    }
    std::string_view group;
    for (const Bar& bar : chart.bars) {
        if (bar.group != group) {
            group = bar.group;
            y += line_height + 6;
            svg += text_at(16, y, shortened(group, 90), "font-weight='bold'");
        }
        y += line_height;
        svg += text_at(left - 8, y, shortened(bar.name, longest_name), "text-anchor='end'");
        const bool is_cut = total_of(bar) > largest;
        double x = left;
        for (std::size_t i = 0; i < bar.values.size(); ++i) {
            const double length =
                bar.values[i] / std::max(largest, total_of(bar)) * (width - 110 - left) + (i == 0 && is_cut ? 24 : 0);
            svg += box_at(x, y, length, i);
            x += length;
        }
        if (is_cut)
            svg +=
                fmt::format("<path d='M{:.1f} {}l6 -17m0 17l6 -17' stroke='white' stroke-width='3'/>\n", x - 22, y + 4);
        svg += text_at(x + 6, y, bar.text, bar.values.empty() ? "fill='#b3261e'" : "");
    }
    return document(chart.title, y + 16, svg);
}

}  // namespace krylite::study
