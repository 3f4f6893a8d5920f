// What the ending of an output's name promises.
#pragma once

#include <filesystem>
#include <string_view>

namespace krylite::io {

/// Throws if the name, before any ending for compression, promises a format that is not among `written`, such as
/// ".csv .json". An ending that stands for no format, such as .txt or .out, promises nothing.
void check_ending(const std::filesystem::path& path, std::string_view written, std::string_view name);

}  // namespace krylite::io
