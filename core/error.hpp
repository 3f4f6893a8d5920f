#pragma once

#include <fmt/core.h>

#include <utility>

#include "krylite/error.hpp"

namespace krylite {

template <class... Args>
Error bad_input(fmt::format_string<Args...> text, Args&&... args) {
    return {Fault::bad_input, fmt::format(text, std::forward<Args>(args)...)};
}

template <class... Args>
Error machine_failure(fmt::format_string<Args...> text, Args&&... args) {
    return {Fault::machine, fmt::format(text, std::forward<Args>(args)...)};
}

/// A size for people, such as "1.5 GB".
std::string byte_text(double bytes);

}  // namespace krylite
