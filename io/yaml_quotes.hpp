#pragma once

#include <yaml-cpp/mark.h>

#include <string>
#include <string_view>
#include <vector>

namespace krylite::io {

/// yaml-cpp lets a quote that was left open run to the end of the file, or to the next quote however that is
/// indented. The settings in between would silently become part of one value.
class QuoteCheck {
public:
    explicit QuoteCheck(std::string_view text);

    /// Throws a YAML::ParserException if the scalar at `mark` starts with such a quote.
    void check(const YAML::Mark& mark) const;

private:
    std::vector<std::string> lines_;
};

}  // namespace krylite::io
