// A study's rows as JSON, and as text for people.
#pragma once

#include "apps/study/figures.hpp"
#include "apps/study/plan.hpp"

namespace krylite::study {

/// All that the output files are made from.
struct Findings {
    const Plan& plan;
    const Options::Values& overrides;
    const std::vector<StudyRow>& rows;
    std::vector<Figure> figures;
};

std::string results_json(const Findings& findings);

/// The names of the figures that a results.json lists; none if it is missing or not ours.
std::vector<std::string> figures_listed_in(const std::filesystem::path& file);

/// What is saved of a finished run. Its part and choices are left out, so that renaming a variant loses nothing.
std::string saved_row(const StudyRow& row, const std::string& fingerprint);

/// `blank`, filled in from the file, if that is whole and has the same fingerprint.
std::optional<StudyRow> restore_row(StudyRow blank, const std::filesystem::path& file, const std::string& fingerprint);

/// The rows of each part.
std::vector<std::span<const StudyRow>> parts_of(const std::vector<StudyRow>& rows);

/// "amg, points 32".
std::string label_of(const StudyRow& row);

/// A few digits, and the unit that the measure's name tells.
std::string measure_text(std::string_view measure, double value);

/// With a replacement character for each byte that is not UTF-8.
std::string as_unicode(std::string_view text);

std::string shortened(std::string_view text, std::size_t bytes);

}  // namespace krylite::study
