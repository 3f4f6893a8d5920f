// What can be read off the series of a chart.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "apps/study/chart.hpp"

namespace krylite::study {

/// "csr from 0.01 to 0.2, dense at 0.5": the series that lies lowest, along x.
inline std::string leaders(const std::vector<Series>& all) {
    std::map<double, std::pair<double, std::string_view>> lowest;
    for (const Series& series : all) {
        for (const auto& [x, y] : series.points) {
            if (!lowest.contains(x) || y < lowest[x].first) lowest[x] = {y, series.name};
        }
    }
    std::string text;
    for (auto first = lowest.begin(); first != lowest.end();) {
        const std::string_view name = first->second.second;
        const auto end = std::find_if(first, lowest.end(), [&](const auto& at) { return at.second.second != name; });
        const double last = std::prev(end)->first;
        text += fmt::format("{}{} ", text.empty() ? "" : "; ", name);
        text += last == first->first ? fmt::format("at {}", last) : fmt::format("from {} to {}", first->first, last);
        first = end;
    }
    return text;
}

/// "15 for uniform; 12 for long_tailed": where each series is lowest.
inline std::string best_places(const std::vector<Series>& all) {
    std::string text;
    for (const Series& series : all) {
        if (series.points.empty()) continue;
        text += fmt::format("{}{}{}{}", text.empty() ? "" : "; ", std::ranges::min(series.points, {}, &Point::y).x,
                            series.name.empty() ? "" : " for ", series.name);
    }
    return text;
}

/// The p of the least-squares line log y = c + p log x, if two of the points allow one.
inline std::optional<double> fitted_exponent(const std::vector<Point>& points) {
    std::vector<Point> logs;
    double sum = 0;
    for (const auto& [x, y] : points) {
        if (x > 0 && y > 0) sum += logs.emplace_back(Point{std::log(x), std::log(y)}).x;
    }
    double spread = 0;
    double slope = 0;
    for (const auto& [x, y] : logs) {
        const double offset = x - sum / double(logs.size());
        spread += offset * offset;
        slope += offset * (y - logs.front().y);
    }
    return spread > 1e-12 ? std::optional(slope / spread) : std::nullopt;
}

}  // namespace krylite::study
