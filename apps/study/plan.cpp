#include "apps/study/plan.hpp"

#include <algorithm>
#include <set>

#include "api/schema.hpp"
#include "api/yaml_config.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/input_file.hpp"

namespace krylite::study {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_runs = 10'000;
constexpr std::size_t most_axes = 200;
constexpr std::size_t deepest_sweep = 16;
constexpr std::size_t longest_name = 200;
constexpr std::string_view title_key = "study.title";

constexpr Option task_option{.key = "study.task",
                             .default_value = "solve",
                             .words = "solve|product",
                             .help = "Whether each run solves the system, or times the product A x alone"};
constexpr Option repeats_option{.key = "study.repeats",
                                .kind = Option::Kind::integer,
                                .default_value = "3",
                                .high = 1000,
                                .help = "Set-ups and solves after the first, whose median times are reported"};
constexpr Option residual_option{.key = "study.true_residual",
                                 .kind = Option::Kind::boolean,
                                 .default_value = "false",
                                 .help = "Recompute b - A x at each iteration, in one more solve that is not timed"};
constexpr Option error_option{.key = "study.error",
                              .kind = Option::Kind::boolean,
                              .default_value = "false",
                              .help = "Compare each iterate with a far more exact solution of the same system"};

struct Choice {
    std::string label;
    std::function<Options(Options)> apply;
};

struct Axis {
    std::string name;
    std::vector<Choice> choices{};
    std::set<std::string> keys{};  ///< all that its choices set
};

// Assigning to a YAML::Node changes the document, so nodes are only ever copied here.
class PlanReader {
public:
    PlanReader(fs::path file, const Options::Values& overrides) : file_(std::move(file)) {
        for (const auto& [key, value] : overrides) {
            if (key.starts_with("study.")) {
                set_study_key(key, value);
            } else {
                overrides_[key] = value;
            }
        }
    }

    Plan read() {
        const YAML::Node root = load_yaml(file_);
        nodes_.push_back(root);
        const Map top = separate(root, {"study", "sweep", "parts"});
        if (top.own.contains("study")) read_study_section(top.own.at("study"));
        const Options base = read_options(top.config, file_);
        std::vector<Axis> axes;
        if (top.own.contains("sweep")) read_sweep(top.own.at("sweep"), axes);
        if (top.own.contains("parts")) {
            read_parts(top.own.at("parts"), base, axes);
        } else {
            add_cases("", base, axes);
        }
        const auto value = [&](const Option& option) { return study_key(option.key, option.default_value); };
        const Procedure procedure{value(task_option) == "product", std::stoi(value(repeats_option)),
                                  value(residual_option) == "true", value(error_option) == "true"};
        const std::string text(fs::is_regular_file(file_) ? io::InputFile(file_).peek(1 << 20) : "");
        return {study_key(title_key, file_.stem().string()), text, procedure, std::move(cases_)};
    }

private:
    /// A map, parted into the keys that are the study's own and those of a configuration.
    struct Map {
        std::map<std::string, YAML::Node> own;
        YAML::Node config;
    };

    [[nodiscard]] Error error_at(const YAML::Node& node, std::string_view cause) const {
        return bad_input("{}:{}: {}", file_.string(), node.Mark().line + 1, cause);
    }

    /// yaml-cpp would copy its index of the whole document into each map that did not already share it.
    YAML::Node new_map() {
        const YAML::Node map(YAML::NodeType::Map);
        nodes_.push_back(map);
        return map;
    }

    Map separate(const YAML::Node& map, const std::vector<std::string_view>& own_keys) {
        Map parted{{}, new_map()};
        for (const auto& entry : map) {
            const std::string& key = entry.first.Scalar();
            const auto is_near = [&](std::string_view own) { return spelling_distance(lower_case(key), own) < 0.3; };
            const auto own = key.size() > longest_name ? own_keys.end() : std::ranges::find_if(own_keys, is_near);
            if (own == own_keys.end()) {
                if (key == "variants") throw error_at(entry.first, "\"variants\" belongs under \"sweep\"");
                parted.config.force_insert(entry.first, entry.second);
            } else if (key != *own) {
                throw error_at(entry.first, fmt::format("unknown key {}; did you mean \"{}\"?", in_quotes(key), *own));
            } else if (!parted.own.emplace(key, entry.second).second) {
                throw error_at(entry.first, fmt::format("\"{}\" is repeated", key));
            }
        }
        return parted;
    }

    [[nodiscard]] std::string study_key(std::string_view key, std::string_view fallback) const {
        const auto found = study_keys_.find(key);
        return found == study_keys_.end() ? std::string(fallback) : found->second;
    }

    /// The first value stays, and so an override wins over the file.
    void set_study_key(const std::string& key, const std::string& value) {
        const OptionTable table = study_option_table();
        const auto option = std::ranges::find(table, key, &Option::key);
        if (option == table.end() && key != title_key) {
            std::vector<std::string_view> keys{title_key};
            for (const Option& known : table) keys.push_back(known.key);
            throw bad_input("unknown key {}; a study takes {}", in_quotes(key), one_of(keys));
        }
        study_keys_.emplace(key, key == title_key ? value : canonical_value(*option, value));
    }

    void read_study_section(const YAML::Node& section) {
        if (!section.IsMap() && !section.IsNull()) throw error_at(section, "\"study\" holds keys, such as \"title\"");
        std::set<std::string> seen;
        for (const auto& entry : section) {
            const std::string key = "study." + entry.first.Scalar();
            try {
                if (!seen.insert(key).second) throw bad_input("{} is repeated", in_quotes(key));
                if (key == title_key && entry.second.IsNull()) continue;
                if (!entry.second.IsScalar()) throw bad_input("{} takes one value", in_quotes(key));
                set_study_key(key, entry.second.Scalar());
            } catch (const Error& error) {
                throw error_at(entry.first, error.what());
            }
        }
    }

    void require_list(const YAML::Node& list, const YAML::Node& place, std::string_view complaint) const {
        if (!list.IsSequence() || list.size() == 0) throw error_at(place, complaint);
        if (list.size() > most_runs) throw error_at(place, fmt::format("a study may have at most {} runs", most_runs));
    }

    /// Calls `take` with the name and the rest of each item of a list of variants or parts.
    void for_each_named(const YAML::Node& list, std::string_view kind, const std::vector<std::string_view>& own_keys,
                        const std::function<void(const std::string&, const Map&)>& take) {
        const std::string form = fmt::format("each {} is a list item that starts as \"- name: NAME\"", kind);
        require_list(list, list, form);
        std::set<std::string> names;
        for (const YAML::Node& item : list) {
            if (!item.IsMap()) throw error_at(item, form);
            const Map parted = separate(item, own_keys);
            const std::string name = parted.own.contains("name") ? parted.own.at("name").Scalar() : "";
            if (name.empty()) throw error_at(item, form);
            if (name.size() > longest_name)
                throw error_at(item, fmt::format("a name may have at most {} bytes", longest_name));
            if (!names.insert(name).second)
                throw error_at(item, fmt::format("two {}s are named {}", kind, in_quotes(name)));
            take(name, parted);
        }
    }

    /// Returns what the choice sets.
    Options add_choice(Axis& axis, std::string label, const YAML::Node& config) const {
        Options own = read_options(config, file_);
        for (const auto& entry : own.values()) axis.keys.insert(entry.first);
        const auto apply = [config, this](Options base) { return read_options(config, file_, std::move(base)); };
        axis.choices.push_back({std::move(label), apply});
        return own;
    }

    Axis read_variants(const YAML::Node& list) {
        Axis axis{std::string(variant_axis)};
        for_each_named(list, "variant", {"name"},
                       [&](const std::string& name, const Map& variant) { add_choice(axis, name, variant.config); });
        for (const std::string& key : axis.keys) {
            if (overrides_.contains(key))
                throw error_at(list, fmt::format("{} cannot be set from outside, because the variants set it", key));
        }
        return axis;
    }

    /// `path` holds the keys from the sweep down to this list.
    Axis read_values(const std::string& key, const std::vector<YAML::Node>& path, const YAML::Node& list) {
        require_list(list, path.back(), fmt::format("to sweep {}, give a list of values: [a, b]", in_quotes(key)));
        Axis axis{key};
        std::set<Options::Values> seen;
        for (const YAML::Node& value : list) {
            if (value.IsMap()) throw error_at(value, "to change several keys at once, list them under \"variants\"");
            if (value.IsNull()) throw error_at(path.back(), fmt::format("a value of {} is empty", in_quotes(key)));
            YAML::Node config(value);
            for (auto name = path.rbegin(); name != path.rend(); ++name) {
                YAML::Node outer = new_map();
                outer.force_insert(*name, config);
                config.reset(outer);
            }
            const Options own = add_choice(axis, value.Scalar(), config);
            std::string& label = axis.choices.back().label;
            if (label.empty() && !own.values().empty()) label = own.values().begin()->second;
            if (!seen.insert(own.values()).second)
                throw error_at(value, fmt::format("{} lists {} twice", key, in_quotes(label)));
        }
        if (const auto fixed = overrides_.find(key); fixed != overrides_.end())
            axis.choices = {{fixed->second, [](Options base) { return base; }}};
        return axis;
    }

    void add_axis(std::vector<Axis>& axes, Axis axis, const YAML::Node& place) const {
        // Aliases could multiply the parts of a preconditioner, each with an axis of one value.
        if (axes.size() == most_axes) throw error_at(place, fmt::format("a sweep may have at most {} keys", most_axes));
        for (const Axis& earlier : axes) {
            const auto shared = std::ranges::find_first_of(axis.keys, earlier.keys);
            if (shared == axis.keys.end() && axis.name != earlier.name) continue;
            throw error_at(place, fmt::format("{} is swept twice", shared == axis.keys.end() ? axis.name : *shared));
        }
        axes.push_back(std::move(axis));
    }

    void read_sweep(const YAML::Node& sweep, std::vector<Axis>& axes, const std::string& prefix = "",
                    std::vector<YAML::Node> path = {}) {
        if (sweep.IsSequence()) return add_axis(axes, read_variants(sweep), sweep);
        // An alias can make a map hold itself.
        if (!sweep.IsMap() || sweep.size() == 0 || path.size() > deepest_sweep)
            throw error_at(sweep, "a sweep holds lines of the form \"key: [a, b]\", or a list of named variants");
        for (const auto& entry : sweep) {
            const std::string key = prefix + entry.first.Scalar();
            path.push_back(entry.first);
            if (key == "variants") {
                add_axis(axes, read_variants(entry.second), entry.first);
            } else if (entry.second.IsMap()) {
                read_sweep(entry.second, axes, key + '.', path);
            } else {
                add_axis(axes, read_values(key, path, entry.second), entry.first);
            }
            path.pop_back();
        }
    }

    void read_parts(const YAML::Node& list, const Options& base, const std::vector<Axis>& shared_axes) {
        for_each_named(list, "part", {"name", "sweep"}, [&](const std::string& name, const Map& part) {
            std::vector<Axis> axes = shared_axes;
            if (part.own.contains("sweep")) read_sweep(part.own.at("sweep"), axes);
            add_cases(name, read_options(part.config, file_, base), axes);
        });
    }

    void add_cases(const std::string& part, Options base, const std::vector<Axis>& axes) {
        for (const auto& [key, value] : overrides_) base.set(key, value);
        std::size_t count = 1;
        for (const Axis& axis : axes) count = std::min(count * axis.choices.size(), most_runs + 1);
        if (cases_.size() + count > most_runs)
            throw bad_input("{}: a study may have at most {} runs", file_.string(), most_runs);
        for (std::size_t number = 0; number < count; ++number) {
            Case one{{.part = part}, base};
            std::size_t stride = count;
            for (const Axis& axis : axes) {
                stride /= axis.choices.size();
                const Choice& choice = axis.choices[number / stride % axis.choices.size()];
                one.row.choices.emplace_back(axis.name, choice.label);
                one.options = choice.apply(std::move(one.options));
            }
            settle_files(one.options);
            cases_.push_back(std::move(one));
        }
    }

    void settle_files(Options& options) const {
        for (const Options given = options; const auto& [key, value] : given.values()) {
            if (key.starts_with("output."))
                throw bad_input("{}: every run would write over {}; leave it out of a study", file_.string(), key);
            if (names_a_file(option_named(key), value)) options.set(key, fs::absolute(value).string());
        }
    }

    fs::path file_;
    Options::Values overrides_;
    Options::Values study_keys_;
    YAML::Node nodes_{YAML::NodeType::Sequence};
    std::vector<Case> cases_;
};

}  // namespace

OptionTable study_option_table() { return {task_option, repeats_option, residual_option, error_option}; }

Plan read_plan(const fs::path& file, const Options::Values& overrides) { return PlanReader(file, overrides).read(); }

}  // namespace krylite::study
