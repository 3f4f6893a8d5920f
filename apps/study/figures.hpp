// Which figures a study's rows call for.
#pragma once

#include "apps/study/chart.hpp"
#include "krylite/study.hpp"

namespace krylite::study {

struct Figure {
    std::string name;  ///< of its file, without the ending
    std::string part;
    std::string svg;
    std::string caption;
    std::vector<std::pair<std::string, double>> exponents{};  ///< of the series that have a fit
};

std::vector<Figure> figures_of(const std::vector<StudyRow>& rows);

}  // namespace krylite::study
