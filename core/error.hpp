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

/// A type of its own, because a solver that meets it may go on with something smaller.
class OutOfMemory : public Error {
public:
    explicit OutOfMemory(const std::string& message) : Error(Fault::machine, message) {}
};

/// `text` is the whole message.
template <class... Args>
OutOfMemory out_of_memory(fmt::format_string<Args...> text, Args&&... args) {
    return OutOfMemory(fmt::format(text, std::forward<Args>(args)...));
}

/// A size for people, such as "1.5 GB".
std::string byte_text(double bytes);

}  // namespace krylite
