// The words and numbers of a Gmsh file, whose sections hold text or raw bytes.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstring>
#include <limits>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/input_file.hpp"
#include "io/line_reader.hpp"

namespace krylite::io {

class GmshCursor {
public:
    explicit GmshCursor(InputFile& file)
        : name_(file.name()), all_(without_byte_order_mark(file.peek(std::numeric_limits<std::size_t>::max()))) {}

    bool is_binary = false;  ///< whether the numbers at hand are raw bytes

    [[nodiscard]] Error error(std::string_view cause) const {
        if (is_binary) return bad_input("{}: at byte {}: {}", name_, place_, cause);
        const std::string_view read = all_.substr(0, place_);
        const auto line = 1 + std::max(std::ranges::count(read, '\n'), std::ranges::count(read, '\r'));
        return bad_input("{}:{}: {}", name_, line, cause);
    }

    /// Empty at the end of the file.
    std::string_view word() {
        while (place_ < all_.size() && is_blank(all_[place_])) ++place_;
        const std::size_t start = place_;
        while (place_ < all_.size() && !is_blank(all_[place_])) ++place_;
        return all_.substr(start, place_ - start);
    }

    /// Moves to the start of the next line, where raw bytes may follow.
    std::string_view rest_of_line() {
        const std::size_t start = place_;
        while (place_ < all_.size() && !ends_line(all_[place_])) ++place_;
        const std::string_view text = all_.substr(start, place_ - start);
        place_ = std::min(all_.size(), place_ + (all_.substr(place_, 2) == "\r\n" ? 2 : 1));
        return trimmed(text);
    }

    void skip_to(std::string_view text) {
        const auto found = std::search(all_.begin() + place_, all_.end(), text.begin(), text.end());
        if (found == all_.end()) throw error(fmt::format("the file ends before {}", in_quotes(text)));
        place_ = found - all_.begin();
    }

    /// `Raw` is its type in a binary section.
    template <class Raw = std::int32_t>
    std::int64_t integer() {
        if (is_binary) return raw<Raw>();
        const std::string_view text = number_word();
        std::int64_t value = 0;
        const auto [stop, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (failure == std::errc() && stop == text.data() + text.size()) return value;
        throw error(fmt::format("expected a whole number, not {}", in_quotes(text)));
    }

    template <class Raw = std::int32_t>
    std::int64_t in_range(std::string_view what, std::int64_t most) {
        const std::int64_t value = integer<Raw>();
        if (value >= 0 && value <= most) return value;
        throw error(fmt::format("{} is {}, but must be from 0 to {}", what, value, most));
    }

    /// May be infinite.
    double real() {
        if (is_binary) return raw<double>();
        const std::string_view text = number_word();
        if (const std::optional<double> value = parse_number(text)) return *value;
        throw error(number_complaint(text));
    }

private:
    static bool is_blank(char c) { return c == ' ' || c == '\t' || ends_line(c); }

    std::string_view number_word() {
        const std::string_view text = word();
        if (text.empty()) throw error("the file is cut short");
        if (text.starts_with('$')) throw error("the section ends before it has as much as it announced");
        return text;
    }

    template <class Raw>
    Raw raw() {
        if (all_.size() - place_ < sizeof(Raw)) throw error("the file is cut short");
        Raw value;
        std::memcpy(&value, all_.data() + place_, sizeof(Raw));
        place_ += sizeof(Raw);
        return value;
    }

    std::string name_;
    std::string_view all_;
    std::size_t place_ = 0;
};

}  // namespace krylite::io
