#include "apps/run/merged_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "api/schema.hpp"

namespace krylite::app {
namespace {

/// On rank 0, the text of each rank.
std::vector<std::vector<char>> texts_of(Ranks& ranks, const std::string& own) {
    std::vector<std::span<const char>> to(ranks.size);
    to.front() = own;
    return ranks.deal(to);
}

void merge_notes(Ranks& ranks, std::vector<std::string>& notes) {
    std::string own;
    for (const std::string& note : notes) own += note + '\0';
    std::vector<std::string> seen = notes;
    const std::vector<std::vector<char>> texts = texts_of(ranks, own);
    for (int r = 1; r < ranks.size; ++r) {
        for (std::size_t at = 0; at < texts[r].size();) {
            const std::string note(&texts[r][at]);
            at += note.size() + 1;
            if (std::ranges::count(seen, note) > 0) continue;
            seen.push_back(note);
            notes.push_back(fmt::format("rank {}: {}", r, note));
        }
    }
}

void merge_choices(Ranks& ranks, Options& config, const Options& asked) {
    std::vector<std::string_view> keys;
    std::vector<double> extremes;  // of a hash of each value, and of its negative
    for (const Option& option : schema()) {
        if (option.key.starts_with("problem.") || option.key.starts_with("output.")) continue;
        const auto hash = double(std::hash<std::string>{}(option.text(config)) >> 12U);
        keys.push_back(option.key);
        extremes.insert(extremes.end(), {hash, -hash});
    }
    ranks.merge(extremes, Ranks::Merge::largest);
    for (std::size_t i = 0; i < keys.size(); ++i) {
        if (extremes[2 * i] == -extremes[2 * i + 1]) continue;
        // A format's kernel and sizes mean nothing without it.
        for (const std::string_view key : keys) {
            if (key == keys[i] || (keys[i] == "storage.format" && key.starts_with("storage.")))
                config.set(key, asked.get(key));
        }
    }
    if (config.get("device").starts_with("cuda") && !asked.get("device").starts_with("cuda:"))
        config.set("device", "cuda");
}

}  // namespace

void merge_reports(Ranks& ranks, Report& report, const Options& asked) {
    report.ranks = ranks.size;
    report.rows = Offset(allreduce(&ranks, double(report.rows)));
    report.nonzeros = Offset(allreduce(&ranks, double(report.nonzeros)));
    report.peak_bytes = std::size_t(allreduce(&ranks, double(report.peak_bytes), Ranks::Merge::largest));
    report.seconds = allreduce(&ranks, report.seconds, Ranks::Merge::largest);
    merge_notes(ranks, report.notes);
    merge_choices(ranks, report.config, asked);
}

}  // namespace krylite::app
