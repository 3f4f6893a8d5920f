#include "solvers/stopping.hpp"

#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

Norms norms(double size, double rounding = 0) {
    return {.plain = size, .weighted = size, .reducible = size, .rounding = rounding};
}

/// For a b of norm 1, from a zero guess.
StoppingCriterion started(const std::string& settings = "") {
    const StoppingRules rules(options(settings));
    StoppingCriterion criterion(rules, norms(1), targets_for(rules, norms(1)));
    criterion.review(norms(1), running, 0);
    return criterion;
}

std::optional<Status> verdict_after(StoppingCriterion criterion, int runs, const Norms& residual, Stop stop) {
    for (int run = 0; run < runs; ++run) criterion.review(residual, stop, 1);
    return criterion.verdict();
}

}  // namespace

TEST_CASE("The recomputed residual decides, whatever the method claims", "[stopping]") {
    StoppingCriterion criterion = started();
    CHECK(criterion.goal() == 1e-8);
    criterion.review(norms(1.5e-8), goal_reached, 40);
    CHECK(!criterion.verdict());
    CHECK(criterion.goal() == 0.75e-8);
    criterion.review(norms(1e-8), broke_down, 2);
    CHECK(criterion.verdict() == Status::converged);
    CHECK(criterion.iterations() == 42);
}

TEST_CASE("The target is the larger of the two tolerances", "[stopping]") {
    CHECK(started("solver.rtol=1e-3 solver.atol=1e-5").target() == 1e-3);
    CHECK(started("solver.rtol=1e-6 solver.atol=1e-5").target() == 1e-5);
    CHECK(started("precision=single").target() == 1e-5);
    CHECK(started("solver.atol=1").verdict() == Status::converged);
}

TEST_CASE("The guarded stop also looks at the scaled rows", "[stopping]") {
    const Norms hidden_in_small_rows{.plain = 1e-9, .weighted = 1e-3, .reducible = 1e-9};
    CHECK(!verdict_after(started(), 1, hidden_in_small_rows, goal_reached));
    CHECK(verdict_after(started("solver.stop=plain"), 1, hidden_in_small_rows, goal_reached) == Status::converged);
}

TEST_CASE("Runs that gain nothing end the solve, by the way in which they stopped", "[stopping]") {
    CHECK(!verdict_after(started(), 4, norms(1), out_of_steps));
    CHECK(verdict_after(started(), 5, norms(1), out_of_steps) == Status::stagnated);
    CHECK(verdict_after(started(), 5, norms(1), broke_down) == Status::breakdown);
    CHECK(verdict_after(started(), 5, norms(1), goal_reached) == Status::rounding_limit);
    CHECK(!verdict_after(started(), 50, norms(2), check_due));
    CHECK(verdict_after(started("solver.max_iterations=3"), 3, norms(0.5), out_of_steps) == Status::iteration_limit);
    CHECK(verdict_after(started(), 1, norms(0.5), indefinite) == Status::not_definite);
    CHECK(verdict_after(started(), 1, norms(0.5), interrupted) == Status::cancelled);
    CHECK(verdict_after(started(), 1, norms(std::nan("")), goal_reached) == Status::diverged);
}

TEST_CASE("Only the default tolerance yields to rounding", "[stopping]") {
    const Norms at_floor = norms(1e-7, 2e-7);
    CHECK(verdict_after(started(), 3, at_floor, goal_reached) == Status::converged);
    CHECK(verdict_after(started("solver.rtol=1e-8"), 6, at_floor, goal_reached) == Status::rounding_limit);
    CHECK(started().distrusts(at_floor));
    CHECK(!started().distrusts(norms(1e-7, 1e-12)));
}

TEST_CASE("The best residual is remembered", "[stopping]") {
    StoppingCriterion criterion = started();
    criterion.review(norms(1e-3), out_of_steps, 1);
    criterion.review(norms(1e-1), out_of_steps, 1);
    CHECK(!criterion.latest_is_best());
    CHECK(criterion.best().plain == 1e-3);
}

}  // namespace krylite::test
