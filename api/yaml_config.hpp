// The two steps of `Options::from_file`, for files that hold more than one configuration.
#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>

#include "krylite/options.hpp"

namespace krylite {

/// The file's one document, which is a map or empty.
YAML::Node load_yaml(const std::filesystem::path& file);

/// `options`, with the keys of a map from `file` set on top.
Options read_options(const YAML::Node& map, const std::filesystem::path& file, Options options = {});

}  // namespace krylite
