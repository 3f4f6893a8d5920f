#include "solvers/automatic/plans.hpp"

#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

using When = Attempt::When;

Situation stencil(const Machine& machine, Offset rows, bool is_hermitian) {
    return {.machine = machine, .rows = rows, .nonzeros = 7 * rows, .is_hermitian = [=] { return is_hermitian; }};
}

std::string name_of(const Attempt& attempt) {
    return std::string(method_option.word_for(attempt.method)) + "+" +
           std::string(type_option.word_for(attempt.preconditioner));
}

std::string first_of(const Situation& situation, const std::string& settings = "") {
    return name_of(attempts_for(situation, options(settings)).front());
}

}  // namespace

TEST_CASE("auto starts with what is cheapest on each device", "[plans]") {
    CHECK(first_of(stencil(cpu_machine, 1'000, true)) == "cg+ic0");
    CHECK(first_of(stencil(gpu_machine, 1'000, true)) == "cg+jacobi");
    CHECK(first_of(stencil(cpu_machine, 1'000, false)) == "bicgstab+ilu0");
    CHECK(first_of(stencil(gpu_machine, 1'000, false)) == "bicgstab+jacobi");
    CHECK(first_of(stencil(cpu_machine, 100'000, true)) == "fcg+amg");
    CHECK(first_of(stencil(gpu_machine, 100'000, true)) == "cg+chebyshev");
    for (const Machine& machine : {cpu_machine, gpu_machine}) {
        CHECK(first_of(stencil(machine, 10'000'000, true)) == "fcg+amg");
        CHECK(first_of(stencil(machine, 10'000'000, false)) == "fgmres+amg");
        CHECK(first_of(stencil(machine, 2'000, true), "solver.many_solves=true") == "fcg+amg");
        Situation dominant = stencil(machine, 10'000'000, true);
        dominant.off_diagonal_weight = 0.5;
        CHECK(first_of(dominant) == "cg+jacobi");
    }
}

TEST_CASE("Every plan keeps what is named, repeats nothing, and suits the matrix", "[plans]") {
    const Machine machine = GENERATE(cpu_machine, gpu_machine);
    Situation situation = stencil(machine, GENERATE(100, 20'000, 5'000'000), GENERATE(true, false));
    situation.has_zero_diagonal = GENERATE(true, false);
    situation.diagonal_has_one_sign = !situation.has_zero_diagonal;

    for (const Attempt& attempt : attempts_for(situation, options("solver.method=gmres")))
        CHECK(attempt.method == MethodType::gmres);
    for (const Attempt& attempt : attempts_for(situation, options("preconditioner.type=ssor")))
        CHECK(attempt.preconditioner == PreconditionerType::ssor);

    std::vector<Attempt> attempts = attempts_for(situation, {});
    CHECK(attempts.back().when == When::if_short_of_memory);
    std::erase_if(attempts, [](const Attempt& attempt) { return attempt.when == When::if_short_of_memory; });
    CHECK(name_of(attempts.back()) == "fgmres+lu");
    for (const Attempt& attempt : attempts) {
        INFO(name_of(attempt));
        CHECK(std::ranges::count(attempts, attempt.settings(), &Attempt::settings) == 1);
        const bool needs_definite = attempt.method == MethodType::cg || attempt.method == MethodType::fcg;
        if (needs_definite) CHECK((situation.is_hermitian() && situation.diagonal_has_one_sign));
        if (situation.has_zero_diagonal) CHECK(attempt.preconditioner != PreconditionerType::amg);
    }
}

TEST_CASE("A named preconditioner gets the method that its traits call for", "[plans]") {
    Situation situation = stencil(gpu_machine, 1'000, true);
    CHECK(first_of(situation, "preconditioner.type=field_split") == "cg+field_split");
    situation.named.varies = true;
    CHECK(first_of(situation, "preconditioner.type=field_split") == "fcg+field_split");
    situation.named.definite = Definite::never;
    CHECK(first_of(situation, "preconditioner.type=field_split") == "fgmres+field_split");
}

TEST_CASE("Coupled flow starts with DILU, and never gets smoothed transfers", "[plans]") {
    Situation flow = stencil(GENERATE(cpu_machine, gpu_machine), 5'000'000, false);
    flow.is_coupled_flow = [] { return true; };
    CHECK(first_of(flow) == "bicgstab+dilu");
    for (const Attempt& attempt : attempts_for(flow, options("solver.many_solves=true")))
        CHECK(attempt.coarsening != CoarseningType::smoothed);
}

TEST_CASE("A fully named solver needs no plan", "[plans]") {
    CHECK(is_fully_named(options("solver.method=cg preconditioner.type=ic0")));
    CHECK(!is_fully_named(options("solver.method=cg preconditioner.type=ic0 precision=mixed")));
    CHECK(!is_fully_named(options("solver.method=cg")));
    CHECK(!is_fully_named(options("preconditioner.type=ic0")));
}

TEST_CASE("A plan skips what a setback rules out, and in the end goes back to the fastest", "[plans]") {
    using Kind = Setback::Kind;
    const std::vector<Attempt> attempts{{PreconditionerType::jacobi, MethodType::cg, 10, When::unless_indefinite},
                                        {PreconditionerType::ic0, MethodType::cg, 10, When::unless_indefinite},
                                        {PreconditionerType::jacobi, MethodType::minres, 10, When::if_indefinite},
                                        {PreconditionerType::none, MethodType::cg, 10, When::if_short_of_memory}};
    const auto after = [&](const std::vector<Setback>& setbacks) {
        Plan plan(attempts);
        for (const Setback& setback : setbacks) plan.move_on(setback);
        return name_of(plan.present());
    };
    CHECK(after({{Kind::stalled}}) == "cg+ic0");
    CHECK(after({{Kind::indefinite}}) == "minres+jacobi");
    CHECK(after({{Kind::no_memory}}) == "cg+none");
    CHECK(after({{Kind::too_slow, "", 0.2}, {Kind::too_slow, "", 0.1}}) == "cg+jacobi");
    CHECK(after({{Kind::too_slow, "", 0.1}, {Kind::too_slow, "", 0.2}}) == "cg+ic0");
}

TEST_CASE("The monitor lets a steady fall go on, and ends a crawl", "[plans]") {
    const auto steps_allowed = [](double factor) {
        ConvergenceMonitor monitor(1, 1e-8, 100);
        int steps = 1;
        while (std::pow(factor, steps) > 1e-8 && monitor.keeps_up(std::pow(factor, steps))) ++steps;
        return steps;
    };
    CHECK(steps_allowed(0.85) == 114);
    CHECK(steps_allowed(0.999) == 51);
}

}  // namespace krylite::test
