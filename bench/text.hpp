#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace krylite::bench {

/// The pieces of `text` between separators: at least one, and empty ones too.
inline std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> pieces;
    std::istringstream stream(text + separator);
    for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
    return pieces;
}

}  // namespace krylite::bench
