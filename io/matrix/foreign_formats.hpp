// Formats that people try and that we do not read. A refusal that names the format tells them what to export instead.
#pragma once

#include <string_view>

namespace krylite::io {

/// Throws if a file that starts like this is in one of them. Five columns may well be vectors.
void refuse_foreign_format(std::string_view start, std::string_view file, bool wants_matrix);

}  // namespace krylite::io
