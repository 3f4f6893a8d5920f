#include "core/error.hpp"

namespace krylite {

std::string byte_text(double bytes) {
    for (const char* unit : {"B", "kB", "MB", "GB", "TB"}) {
        if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
        bytes /= 1000;
    }
    return fmt::format("{:.3g} PB", bytes);
}

}  // namespace krylite
