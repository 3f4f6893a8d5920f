// One configuration key, declared beside the code that reads it. Checks, help and reference all come from these.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "krylite/options.hpp"

namespace krylite {

/// The options as one part sees them: those under its prefix, such as "preconditioner.smoother.". The options must
/// outlive it.
class Scope {
public:
    /// All of them, by their whole keys.
    Scope(const Options& options) : options_(&options) {}

    [[nodiscard]] Scope child(std::string_view name) const;
    /// Each N for which a key under "name.N." is set, ascending.
    [[nodiscard]] std::vector<int> numbers_under(std::string_view name) const;

    [[nodiscard]] const std::string& prefix() const { return prefix_; }
    /// The whole key.
    [[nodiscard]] std::string key(std::string_view name) const { return prefix_ + std::string(name); }
    /// Null if it is not set.
    [[nodiscard]] const std::string* find(std::string_view name) const;

private:
    const Options* options_;
    std::string prefix_;
};

struct Option {
    /// What the key takes besides its `words`. A `part` takes no value: it is a preconditioner within another, with all
    /// of a preconditioner's keys under it. A key that ends in ".N" stands for one such part for each number.
    enum class Kind { word, integer, real, boolean, path, device, part };

    std::string_view key;  ///< relative to the scope in which it is read
    Kind kind = Kind::word;
    std::string_view default_value;  ///< empty if there is none
    std::string_view words{};        ///< the names that it takes, as "auto|csr|ell"
    double low = 0;
    double high = std::numeric_limits<double>::max();
    std::string_view help;

    [[nodiscard]] bool is_set(const Scope& scope) const { return scope.find(key) != nullptr; }
    /// Values are checked and spelt canonically when they are set, so reading cannot fail.
    [[nodiscard]] std::string text(const Scope& scope) const;
    [[nodiscard]] bool is(const Scope& scope, std::string_view word) const { return text(scope) == word; }
    [[nodiscard]] bool is_auto(const Scope& scope) const { return is(scope, "auto"); }
    /// `otherwise` stands for a word such as `auto`.
    [[nodiscard]] double real(const Scope& scope, double otherwise = 0) const;
    [[nodiscard]] int integer(const Scope& scope, int otherwise = 0) const {
        return static_cast<int>(real(scope, otherwise));
    }
    [[nodiscard]] bool flag(const Scope& scope) const { return is(scope, "true"); }

    /// For an enum that lists the `words` in their order, but for `auto`, which gives nothing.
    template <class Enum>
    [[nodiscard]] std::optional<Enum> choice(const Scope& scope) const {
        const int number = number_of(text(scope));
        return number < 0 ? std::nullopt : std::optional(Enum(number));
    }
    /// The way back, for reports and messages.
    template <class Enum>
    [[nodiscard]] std::string_view word_for(Enum value) const {
        return named_words()[std::size_t(value)];
    }

    /// `options`, with `choices` for those keys that are `auto` or not set.
    static Options settle(Options options, const Options::Values& choices);

private:
    [[nodiscard]] std::vector<std::string_view> named_words() const;
    [[nodiscard]] int number_of(std::string_view word) const;
};

using OptionTable = std::vector<Option>;

}  // namespace krylite
