// A whole solve: take out of b what cannot be met, iterate until the residual is small, check the error of x, and say
// what came of it. The driver decides nothing: it runs the solver that is named, or the one that a `Fallback` gives it.
#pragma once

#include "solvers/error/refinement.hpp"
#include "solvers/right_hand_side.hpp"

namespace krylite::KRYLITE_DEVICE {

constexpr Option memory_option{
    .key = "solver.max_bytes",
    .kind = Option::Kind::real,
    .default_value = "none",
    .words = "none",
    .high = 1e18,
    .help = "The most device memory to hold, the matrix included; auto takes leaner choices to keep within it"};

template <class T>
class Driver {
public:
    /// With no `fallback`, the options must name the method and the preconditioner.
    Driver(const Device& device, SystemMatrix<T> matrix, UserData<T> data, const Options& options,
           std::unique_ptr<Fallback<T>> fallback);
    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;

    /// Up to `max_columns` right-hand sides, in device memory.
    std::vector<Result> solve(Input<T> b, Vectors<T> x, const Monitor& monitor, const Observer<T>& observer,
                              std::chrono::steady_clock::time_point start);

    /// The matrix has the pattern of the one before.
    void update_values(SystemMatrix<T> matrix);

    [[nodiscard]] std::optional<Spectrum> spectrum() const;
    /// What each `auto` became.
    [[nodiscard]] Options::Values choices() const;
    [[nodiscard]] std::vector<std::string> notes() const;
    [[nodiscard]] std::string tree() const;

private:
    void reserve(int columns, bool has_observer);
    void begin(Job<T>& job, std::span<const Load> loads);
    Answer answer_for(Job<T>& job, int column, const Load& load);
    Result result_for(Job<T>& job, int column, const Load& load, const Answer& answer);

    Device device_;  ///< with the budget
    Options options_;
    StoppingRules rules_;
    LinearSystem<T> system_;
    OuterLoop<T> loop_;
    Refinement<T> refinement_;
    int columns_ = 0;  ///< that there is room for
    Block<T> projected_b_;
    std::optional<std::string> waiver_;  ///< why the last solve was let off the default tolerance
};

}  // namespace krylite::KRYLITE_DEVICE
