#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "krylite/error.hpp"

namespace krylite {

/// A configuration: dotted keys such as "solver.rtol", each checked when it is set. docs/options.md lists them.
class KRYLITE_API Options {
public:
    using Values = std::map<std::string, std::string, std::less<>>;

    Options() = default;
    Options(std::initializer_list<std::pair<std::string_view, std::string_view>> settings);

    /// Reads a YAML file. Paths in it are relative to the file.
    static Options from_file(const std::filesystem::path& path);

    /// Throws `Error` for an unknown key or a bad value, naming the nearest valid one.
    Options& set(std::string_view key, std::string_view value);
    Options& set(std::string_view key, double value);

    /// The value that was set, or else the default.
    [[nodiscard]] std::string get(std::string_view key) const;

    /// Only what was set.
    [[nodiscard]] const Values& values() const { return values_; }

private:
    friend struct Option;
    Values values_;
};

}  // namespace krylite
