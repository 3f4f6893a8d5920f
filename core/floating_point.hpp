// Simulations often make floating-point exceptions fatal. Krylite's loops divide without a branch and then discard
// what is not finite, so they must run in the default environment, whatever the caller has set.
#pragma once

#include <cfenv>

namespace krylite {

/// While this lives, the thread does not trap. Its modes and its exception flags then come back as they were.
class DefaultFloatingPoint {
public:
    DefaultFloatingPoint() {
        std::fegetenv(&saved_);
        fesetmode(FE_DFL_MODE);
    }
    DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
    DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
    ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
};

/// The same for the modes alone, which is cheap enough for each thread of each parallel loop. OpenMP's threads may
/// have been started by the caller, with its traps.
class DefaultFloatingPointModes {
public:
    DefaultFloatingPointModes() {
        fegetmode(&saved_);
        fesetmode(FE_DFL_MODE);
    }
    DefaultFloatingPointModes(const DefaultFloatingPointModes&) = delete;
    DefaultFloatingPointModes& operator=(const DefaultFloatingPointModes&) = delete;
    ~DefaultFloatingPointModes() { fesetmode(&saved_); }

private:
    femode_t saved_{};
};

}  // namespace krylite
