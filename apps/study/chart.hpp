// Line and bar charts as SVG.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace krylite::study {

struct Point {
    double x = 0;
    double y = 0;
};

struct Series {
    std::string name;
    std::vector<Point> points{};
    std::optional<double> exponent{};  ///< p of the fit y = c x^p, which the legend shows
};

struct LineChart {
    std::string title, x_label, y_label;
    bool log_x = false, log_y = true;  ///< a point that a logarithm cannot take is left out
    bool has_markers = true;
    std::string exponent_name = "exponent";
    std::vector<Series> series{};
};

struct Bar {
    std::string group;  ///< bars of one group lie together, under its name
    std::string name;
    std::vector<double> values{};  ///< one for each layer, or none
    std::string text{};            ///< beside the bar
};

struct BarChart {
    std::string title;
    std::vector<std::string> layers{};  ///< the names of stacked values
    std::vector<Bar> bars{};
};

std::string svg_of(const LineChart& chart);
std::string svg_of(const BarChart& chart);

/// Anyone's text, made safe for the content of HTML or XML.
std::string escaped(std::string_view text);

}  // namespace krylite::study
