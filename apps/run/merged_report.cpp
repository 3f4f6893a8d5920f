#include "apps/run/merged_report.hpp"
#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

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
        for (const std::string_view note : split({texts[r].data(), texts[r].size()}, {"\0", 1})) {
            if (std::ranges::count(seen, note) > 0) continue;
            seen.emplace_back(note);
            notes.push_back(fmt::format("rank {}: {}", r, note));
        }
    }
}

/// The solver's keys that any rank has set. Ranks may have built different parts.
std::set<std::string> keys_on_any_rank(Ranks& ranks, const Options& config) {
    std::string own;
    for (const auto& [key, value] : config.values()) {
        if (!key.starts_with("problem.") && !key.starts_with("output.")) own += key + ' ';
    }
    const std::vector<char> all = ranks.gather(std::vector<char>(own.begin(), own.end()));
    std::set<std::string> keys;
    for (const std::string_view key : split({all.data(), all.size()}, " ")) keys.emplace(key);
    return keys;
}

std::set<std::string> keys_that_differ(Ranks& ranks, const Options& config) {
    const std::set<std::string> keys = keys_on_any_rank(ranks, config);
    std::vector<double> extremes;  // of a hash of each value, and of its negative
    for (const std::string& key : keys) {
        const auto hash = double(std::hash<std::string>{}(config.get(key)) >> 12U);
        extremes.insert(extremes.end(), {hash, -hash});
    }
    ranks.merge(extremes, Ranks::Merge::largest);
    std::set<std::string> differing;
    std::size_t at = 0;
    for (const std::string& key : keys) {
        if (extremes[at] != -extremes[at + 1]) differing.insert(key);
        at += 2;
    }
    return differing;
}

void merge_choices(Ranks& ranks, Options& config, const Options& asked) {
    const std::set<std::string> differing = keys_that_differ(ranks, config);
    Options shared = asked;
    for (const auto& [key, value] : config.values()) {
        // A format's kernel and sizes mean nothing without it.
        const bool lacks_format = key.starts_with("storage.") && differing.contains("storage.format");
        if (!differing.contains(key) && !lacks_format) shared.set(key, value);
    }
    config = shared;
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
