#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "krylite/error.hpp"
#include "problems/point.hpp"

namespace krylite::problems {

class Expression;

/// Among an option's words, this says that it takes formulas.
constexpr std::string_view formula_word = "FORMULA";

/// A list of numbers or formulas in x, y and z, with commas between them. Each thread needs its own copy.
class Formula {
public:
    Formula() = default;
    /// Throws if `text` cannot be evaluated. Messages call it `key`.
    Formula(std::string_view key, std::string_view text);

    [[nodiscard]] int size() const { return static_cast<int>(parts_.size()); }
    [[nodiscard]] bool varies() const { return varies_; }
    [[nodiscard]] bool is_zero() const;
    /// In one spelling, which reads back as the same list.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] const std::string& key() const { return key_; }

    /// Zero past the end of the list. Throws if the value is not finite.
    double operator()(const Point& at, int part = 0) const {
        if (part >= size()) return 0;
        return parts_[part].varies ? evaluate(at, parts_[part]) : parts_[part].value;
    }
    [[nodiscard]] double positive(const Point& at, int part = 0) const {
        const double value = (*this)(at, part);
        if (value <= 0) throw wrong_value(at, value, "positive");
        return value;
    }

    [[nodiscard]] Error wrong_value(const Point& at, double value, std::string_view expected) const;

private:
    /// A parser holds its arguments, so a copy starts without one.
    struct OwnParser {
        OwnParser() = default;
        OwnParser(const OwnParser& /*other*/) {}
        OwnParser& operator=(const OwnParser& other) {
            if (this != &other) parser.reset();
            return *this;
        }
        std::shared_ptr<Expression> parser;
    };
    struct Part {
        std::string text;
        bool varies = false;
        double value = 0;
        mutable OwnParser own{};
    };

    double evaluate(const Point& at, const Part& part) const;
    [[nodiscard]] Part parsed(std::string_view text) const;

    std::string key_;
    std::vector<Part> parts_;
    bool varies_ = false;
};

}  // namespace krylite::problems
