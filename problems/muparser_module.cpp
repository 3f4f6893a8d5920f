// libkrylite_formula.so
#include <muParser.h>

#include <numbers>

#include "problems/expression.hpp"

namespace krylite::problems {
namespace {

class MuParserExpression final : public Expression {
public:
    std::optional<SyntaxError> parse(const std::string& text) override try {
        for (int axis = 0; axis < 3; ++axis) parser_.DefineVar(std::string(1, axis_names[axis]), &at_[axis]);
        parser_.ClearConst();  // its own pi has only 13 digits
        parser_.DefineConst("pi", std::numbers::pi);
        parser_.SetExpr(text);
        parser_.Eval();  // muParser reads the text only now
        return std::nullopt;
    } catch (const mu::ParserError& error) {
        const bool is_unknown = error.GetCode() == mu::ecUNASSIGNABLE_TOKEN;
        return SyntaxError{error.GetMsg(), is_unknown ? std::optional(error.GetToken()) : std::nullopt};
    }

    [[nodiscard]] bool varies() const override { return !parser_.GetUsedVar().empty(); }

    double value_at(const Point& at) override {
        at_ = at;
        return parser_.Eval();
    }

private:
    Point at_{};
    mu::Parser parser_;
};

}  // namespace
}  // namespace krylite::problems

krylite::problems::Expression* krylite_new_expression() { return new krylite::problems::MuParserExpression; }
