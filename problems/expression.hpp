// One formula in x, y and z. Only libkrylite_formula.so links the parser, so a program with no formula never loads it.
#pragma once

#include <optional>
#include <string>

#include "problems/point.hpp"

namespace krylite::problems {

class Expression {
public:
    struct SyntaxError {
        std::string message;
        std::optional<std::string> unknown_name;
    };

    Expression() = default;
    Expression(const Expression&) = delete;
    Expression& operator=(const Expression&) = delete;
    virtual ~Expression() = default;

    /// It must succeed before the other members are called.
    virtual std::optional<SyntaxError> parse(const std::string& text) = 0;
    [[nodiscard]] virtual bool varies() const = 0;
    virtual double value_at(const Point& at) = 0;
};

}  // namespace krylite::problems

/// The module's entry. The caller owns the result.
extern "C" [[gnu::visibility("default")]] krylite::problems::Expression* krylite_new_expression();
