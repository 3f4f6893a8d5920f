#include "api/yaml_config.hpp"

#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "api/nested_keys.hpp"
#include "api/schema.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/input_file.hpp"
#include "io/yaml_quotes.hpp"

namespace krylite {
namespace {

constexpr std::size_t largest_file = 1'000'000;
constexpr int deepest_nesting = 16;
constexpr int most_preconditioner_keys = 10'000;

/// Enforces the limits, and that quotes are closed, while the text is parsed, before any tree is built.
class Limits final : public YAML::EventHandler {
    using Mark = const YAML::Mark&;
    using Text = const std::string&;

public:
    explicit Limits(std::string_view text) : quotes_(text) {}

    void OnDocumentStart(Mark mark) override {
        ++documents_;
        if (documents_ > 2) refuse_more_documents(mark);  // a closing "---" opens an empty second one
    }
    void OnDocumentEnd() override {}
    void OnNull(Mark, YAML::anchor_t) override {}
    void OnAlias(Mark, YAML::anchor_t) override {}
    void OnScalar(Mark mark, Text, YAML::anchor_t, Text) override {
        if (documents_ > 1) refuse_more_documents(mark);
        quotes_.check(mark);
    }
    void OnSequenceStart(Mark mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override { descend(mark); }
    void OnSequenceEnd() override { --depth_; }
    void OnMapStart(Mark mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override { descend(mark); }
    void OnMapEnd() override { --depth_; }

private:
    static void refuse_more_documents(Mark mark) {
        throw YAML::ParserException(mark, "a configuration is one document, but more text follows its end");
    }
    void descend(Mark mark) {
        ++depth_;
        if (depth_ <= deepest_nesting) return;
        throw YAML::ParserException(mark, fmt::format("it is nested more than {} levels deep", deepest_nesting));
    }

    io::QuoteCheck quotes_;
    int documents_ = 0;
    int depth_ = 0;
};

/// Causes of syntax errors that cannot be seen in an editor.
std::string_view spacing_advice(std::string_view text) {
    if (text.find("\n\t") != std::string_view::npos) return "; indent with spaces, not tabs";
    if (text.find("\u00A0") != std::string_view::npos) return "; replace the non-breaking spaces with plain ones";
    return "";
}

/// YAML also cuts [min(x, y), 0] at the inner comma, which joining puts back.
std::string list_text(std::string_view key, const YAML::Node& list) {
    std::string text;
    for (const YAML::Node& item : list) {
        if (!item.IsScalar()) throw bad_input("{} takes a flat list; put a formula with a colon in quotes", key);
        text.append(text.empty() ? "" : ", ").append(item.Scalar());
        if (text.size() > largest_file) throw bad_input("the list of {} is too long", key);
    }
    return text;
}

class ConfigReader {
public:
    explicit ConfigReader(std::filesystem::path path) : path_(std::move(path)) {}

    [[nodiscard]] YAML::Node load() const {
        io::InputFile file(path_);
        std::string text(file.peek(largest_file + 1));
        if (text.size() > largest_file) {
            throw bad_input("{}: a configuration may have at most {}", file.name(), byte_text(largest_file));
        }
        // YAML ends a line at a CR alone, but yaml-cpp would let one comment swallow such a file.
        if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
        const YAML::Node root = parse(text);
        if (!root.IsMap() && !root.IsNull()) throw error_at(root.Mark(), "expected lines of the form \"key: value\"");
        return root;
    }

    Options read(const YAML::Node& map, Options options) {
        options_ = std::move(options);
        read_section(map, "");
        return options_;
    }

private:
    [[nodiscard]] Error error_at(const YAML::Mark& mark, std::string_view cause) const {
        return bad_input("{}:{}: {}", path_.string(), mark.line + 1, cause);
    }

    [[nodiscard]] YAML::Node parse(const std::string& text) const {
        try {
            std::istringstream stream(text);
            YAML::Parser parser(stream);
            Limits limits(text);
            while (parser.HandleNextDocument(limits)) {
            }
            return YAML::Load(text);
        } catch (const YAML::Exception& error) {
            const bool ends_in_quotes = error.msg == YAML::ErrorMsg::EOF_IN_SCALAR;
            const std::string cause = ends_in_quotes ? "the file ends, but a quote is not closed" : error.msg;
            throw error_at(error.mark, fmt::format("cannot read this YAML: {}{}", cause, spacing_advice(text)));
        }
    }

    /// To pass over a blank would solve another problem. A blank may clear an earlier value. A report writes null for
    /// what is unset, but never for a condition or a material.
    [[nodiscard]] bool leaves_problem_open(const std::string& key, const YAML::Node& name,
                                           const YAML::Node& value) const {
        if (!key.starts_with("problem.") || options_.values().contains(key)) return false;
        if (generic_key(key) != key) return value.IsScalar() ? value.Scalar().empty() : value.size() == 0;
        // yaml-cpp marks a written null at its word, and a blank at whatever comes next.
        const bool is_written = value.Mark().line == name.Mark().line &&
                                value.Mark().column > name.Mark().column + std::ssize(name.Scalar()) + 1;
        return value.IsNull() && !is_written && !is_section(key);
    }

    // Only known sections are entered, and parts have a greatest depth, so aliases cannot make this loop. Parts could
    // still multiply, and so their keys are counted.
    void read_section(const YAML::Node& section, const std::string& prefix) {
        for (const auto& entry : section) {
            const YAML::Mark mark = entry.first.Mark();
            if (!entry.first.IsScalar()) throw error_at(mark, "expected the name of a key");
            const std::string key = prefix + entry.first.Scalar();
            if (const auto [first, is_new] = line_of_.emplace(key, mark.line + 1); !is_new) {
                throw error_at(
                    mark, fmt::format("{} is repeated; it is first given on line {}", in_quotes(key), first->second));
            }
            if (nested_key(key)) ++preconditioner_keys_;
            if (preconditioner_keys_ > most_preconditioner_keys)
                throw error_at(mark,
                               fmt::format("a preconditioner may have at most {} keys", most_preconditioner_keys));
            if (leaves_problem_open(key, entry.first, entry.second))
                throw error_at(mark, fmt::format("{} is blank; fill it in or remove it", in_quotes(key)));
            if (is_section(key) && (entry.second.IsMap() || entry.second.IsNull())) {
                read_section(entry.second, key + '.');
                continue;
            }
            try {
                read_value(key, entry.second);
            } catch (const Error& error) {
                throw error_at(mark, error.what());
            }
        }
    }

    void read_value(const std::string& key, const YAML::Node& node) {
        if (key == "study" || key == "sweep" || key == "parts")
            throw bad_input("\"{}\" belongs at the top of a study, which `krylite study` runs", key);
        if (node.IsMap() && find_option(key) == nullptr) throw unknown_key(key, true);
        if (is_section(key) && node.IsScalar() && node.Scalar().find_first_of(":=") != std::string::npos) {
            throw bad_input("write {} as \"key: value\", with a space after the colon", in_quotes(node.Scalar()));
        }
        const Option& option = option_named(key);
        if (node.IsSequence() && takes_formulas(option)) {
            options_.set(key, list_text(key, node));
            return;
        }
        if (node.IsMap() || node.IsSequence()) {
            throw bad_input("{} takes one value: {}", key, accepted_values(option));
        }
        options_.set(key, node.Scalar());
        if (const std::string value = options_.get(key); names_a_file(option, value)) {
            options_.set(key, (path_.parent_path() / value).string());
        }
    }

    std::filesystem::path path_;
    Options options_;
    std::map<std::string, int> line_of_;
    int preconditioner_keys_ = 0;
};

}  // namespace

YAML::Node load_yaml(const std::filesystem::path& file) { return ConfigReader(file).load(); }

Options read_options(const YAML::Node& map, const std::filesystem::path& file, Options options) {
    return ConfigReader(file).read(map, std::move(options));
}

Options Options::from_file(const std::filesystem::path& path) { return read_options(load_yaml(path), path); }

}  // namespace krylite
