#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string_view>

#include "apps/standard_streams.hpp"

namespace krylite::app {

/// One line on standard error that is redrawn as work goes on. Quick work never shows it.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine(ProgressLine&&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ProgressLine& operator=(ProgressLine&&) = delete;
    ~ProgressLine() {
        if (shown_) static_cast<void>(std::fputs(erase_line, stderr));
    }

    static bool has_terminal() { return isatty(STDERR_FILENO) != 0; }

    void show(std::string_view text) {
        const Clock::time_point now = Clock::now();
        if (now < next_draw_) return;
        next_draw_ = now + std::chrono::milliseconds(100);
        shown_ = true;
        tell(fmt::format("{}{}, {:.1f} s", erase_line, text, std::chrono::duration<double>(now - start_).count()));
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr const char* erase_line = "\r\033[K";

    Clock::time_point start_ = Clock::now();
    Clock::time_point next_draw_ = start_ + std::chrono::milliseconds(500);
    bool shown_ = false;
};

}  // namespace krylite::app
