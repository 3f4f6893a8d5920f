#include "apps/inspect/storage_json.hpp"

#include <nlohmann/json.hpp>

namespace krylite::app {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json value_if(bool known, const T& value) {
    return known ? Json(value) : Json();
}

Json layout_json(const Layout& layout) {
    const bool sized = layout.skipped.empty() || layout.storage.bytes > 0;
    Json json;
    json["format"] = storage_option::format.text(layout.options());
    json["kernel"] = storage_option::kernel.text(layout.options());
    json["chosen"] = layout.chosen;
    json["reason"] = value_if(layout.chosen, layout.storage.reason);
    json["skipped"] = value_if(!layout.skipped.empty(), layout.skipped);
    json["bytes"] = value_if(sized, layout.storage.bytes);
    json["padding"] = value_if(sized, layout.storage.padding);
    json["settings"] = layout.storage.choices;
    json["notes"] = layout.storage.notes;
    return json;
}

Json row_lengths_json(const Statistics& found) {
    Json json;
    json["shortest"] = found.shortest_row;
    json["mean"] = found.mean_row;
    json["longest"] = found.longest_row;
    json["histogram"] = Json::array();
    for (const LengthBin& bin : found.histogram) {
        json["histogram"].push_back({{"from", bin.shortest}, {"to", bin.longest}, {"rows", bin.rows}});
    }
    return json;
}

}  // namespace

std::string inspection_json(const Inspection& inspection) {
    const Statistics& found = inspection.statistics;
    Json json;
    json["rows"] = found.rows;
    json["columns"] = found.columns;
    json["nonzeros"] = found.nonzeros;
    json["complex"] = found.complex;
    json["fill_ratio"] = found.fill_ratio;
    json["compression_ratio"] = found.compression_ratio;
    json["row_lengths"] = row_lengths_json(found);
    json["imbalance"] = found.imbalance;
    json["bandwidth"]["lower"] = found.lower_bandwidth;
    json["bandwidth"]["upper"] = found.upper_bandwidth;
    json["symmetry"]["pattern"] = found.symmetry.pattern;
    json["symmetry"]["exact"] = found.symmetry.exact;
    json["symmetry"]["nearly"] = found.symmetry.nearly;
    json["symmetry"]["hermitian"] = found.symmetry.hermitian;
    json["diagonal"]["dominant_rows"] = found.dominance.weak_rows;
    json["diagonal"]["strictly_dominant_rows"] = found.dominance.strict_rows;
    json["diagonal"]["zeros"] = found.dominance.zero_diagonals;
    json["block_size"] = found.block_size;
    for (const Layout& layout : inspection.layouts) json["formats"].push_back(layout_json(layout));
    return json.dump(2) + '\n';
}

std::string bench_json(const ProductBench& bench) {
    Json rows = Json::array();
    for (const ProductTiming& timing : bench.timings) {
        const bool ran = timing.samples > 0;
        Json row = layout_json(timing.layout);
        row["ms"] = value_if(ran, timing.seconds * 1e3);
        row["samples"] = timing.samples;
        row["setup_ms"] = value_if(ran, timing.layout.setup_seconds * 1e3);
        row["correct"] = value_if(ran, timing.correct);
        row["effective_gb_per_s"] = value_if(ran, timing.effective_bandwidth / 1e9);
        row["gb_per_s"] = value_if(ran, timing.bandwidth / 1e9);
        row["copy_share"] = value_if(ran, timing.copy_share);
        row["speed_up"] = value_if(timing.speed_up.has_value(), timing.speed_up.value_or(0));
        rows.push_back(std::move(row));
    }
    return rows.dump(2) + '\n';
}

}  // namespace krylite::app
