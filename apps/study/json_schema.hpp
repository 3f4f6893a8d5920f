#pragma once

#include <string>

namespace krylite::study {

/// Of configurations and study files, in draft 7, which editors know.
std::string json_schema();

}  // namespace krylite::study
