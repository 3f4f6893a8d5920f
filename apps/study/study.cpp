// Runs a study's cases in turn, or takes their saved rows, and writes its files.
#include "krylite/study.hpp"

#include <algorithm>
#include <list>

#include "apps/run/outputs.hpp"
#include "apps/study/fingerprint.hpp"
#include "apps/study/measure.hpp"
#include "apps/study/tables.hpp"
#include "core/error.hpp"
#include "io/output_file.hpp"

namespace krylite {
namespace study {
namespace {

namespace fs = std::filesystem;

void make_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw machine_failure("{}: cannot make this folder: {}", folder.string(), error.message());
}

/// Refuses, before any work, a folder that cannot be written or in which an output would replace an input.
void check_folder(const fs::path& folder, const Plan& plan, const fs::path& file) {
    fs::path nearest = fs::absolute(folder);
    std::error_code hidden;
    while (!fs::exists(nearest, hidden)) nearest = nearest.parent_path();
    if (!fs::is_directory(nearest))
        throw bad_input("{}: cannot write the results there: {} is not a folder", folder.string(), nearest.string());
    io::check_writable(nearest / ".krylite");
    if (!fs::exists(folder)) return;
    for (const Case& run : plan.cases) {
        for (const char* name : {"results.csv", "results.json", "report.html"})
            app::check_outputs({{folder / name, "the study's results"}}, run.options, file);
    }
}

void write_findings(const fs::path& folder, const Findings& findings) {
    const std::vector<std::string> earlier = figures_listed_in(folder / "results.json");
    const auto figure_file = [&](const std::string& name) {
        return folder / "figures" / fs::path(name + ".svg").filename();
    };
    make_folder(folder / "figures");
    std::list<io::OutputFile> files;
    files.emplace_back(folder / "results.csv").write(results_csv(findings.rows));
    files.emplace_back(folder / "results.json").write(results_json(findings));
    files.emplace_back(folder / "report.html").write(report_html(findings));
    for (const std::string& name : earlier) fs::remove(figure_file(name));
    for (io::OutputFile& file : files) file.commit();
    for (const Figure& figure : findings.figures) {
        io::OutputFile file(figure_file(figure.name));
        file.write(figure.svg);
        file.commit();
    }
}

class Runner {
public:
    Runner(const Plan& plan, const StudySettings& settings, fs::path folder)
        : plan_(plan),
          settings_(settings),
          result_{{}, plan.cases.size(), std::move(folder)},
          fingerprints_(plan.procedure, settings.registry_version) {}

    StudyResult run() {
        for (const Case& run : plan_.cases) {
            label_ = label_of(run.row);
            if (!may_go_on()) break;
            StudyRow row = row_for(run);
            if (is_ended_) break;
            result_.rows.push_back(std::move(row));
        }
        if (monitor_threw_) std::rethrow_exception(monitor_threw_);
        const auto ran = [](const StudyRow& row) { return row.status != "error"; };
        if (std::ranges::any_of(result_.rows, ran)) {
            write_findings(result_.folder, {plan_, settings_.overrides, result_.rows, figures_of(result_.rows)});
        } else if (!is_ended_) {
            std::rethrow_exception(first_error_);
        }
        return std::move(result_);
    }

private:
    bool may_go_on() {
        try {
            if (settings_.monitor && !is_ended_)
                is_ended_ = !settings_.monitor(result_.rows.size(), result_.planned, label_);
        } catch (...) {  // it is no fault of the run
            monitor_threw_ = std::current_exception();
            is_ended_ = true;
        }
        return !is_ended_;
    }

    [[nodiscard]] fs::path file_for(const std::string& fingerprint) const {
        return result_.folder / "rows" / fmt::format("{:016x}.json", std::hash<std::string>{}(fingerprint));
    }

    StudyRow row_for(const Case& run) {
        StudyRow row = run.row;
        std::optional<std::string> fingerprint;
        try {
            fingerprint = fingerprints_.of(run.options);
            if (auto saved = fingerprint ? restore_row(row, file_for(*fingerprint), *fingerprint) : std::nullopt)
                return *std::move(saved);
            row = measure(run, plan_.procedure, settings_, [this] { return may_go_on(); });
        } catch (const std::exception& error) {
            // Such a row is not saved: memory may be free, or the file there, next time.
            if (!first_error_) first_error_ = std::current_exception();
            row.status = "error";
            row.message = dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of memory" : error.what();
            row.config = run.options.values();
            return row;
        }
        // An input file may have changed during the run.
        if (fingerprint && !is_ended_ && fingerprint == fingerprints_.of(run.options)) {
            make_folder(result_.folder / "rows");
            io::OutputFile file(file_for(*fingerprint));
            file.write(saved_row(row, *fingerprint));
            file.commit();
        }
        return row;
    }

    const Plan& plan_;
    const StudySettings& settings_;
    StudyResult result_;
    Fingerprints fingerprints_;
    std::string label_;
    bool is_ended_ = false;
    std::exception_ptr first_error_, monitor_threw_;
};

}  // namespace
}  // namespace study

StudyResult run_study(const std::filesystem::path& file, const StudySettings& settings) {
    const study::Plan plan = study::read_plan(file, settings.overrides);
    const std::filesystem::path folder =
        settings.folder.empty() ? std::filesystem::path(file.stem().string() + "-results") : settings.folder;
    study::check_folder(folder, plan, file);
    return study::Runner(plan, settings, folder).run();
}

}  // namespace krylite
