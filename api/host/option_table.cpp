#include "api/option_table.hpp"

#include "io/dump.hpp"
#include "io/keys.hpp"
#include "precond/preconditioner.hpp"
#include "problems/equation.hpp"
#include "problems/random_matrix.hpp"
#include "solvers/automatic/plans.hpp"
#include "solvers/krylov/method.hpp"
#include "solvers/stopping.hpp"
#include "sparse/formats/plan.hpp"

namespace krylite {

OptionTable solver_option_table() {
    OptionTable all{{.key = "device",
                     .kind = Option::Kind::device,
                     .default_value = "auto",
                     .words = "auto|cpu|cuda",
                     .help = "Where to solve; auto takes the GPU if there is one, except for one small krylite solve"},
                    precision_option,
                    operator_option,
                    io::dump_option};
    for (const OptionTable& table :
         {storage_option_table(), on_cpu::method_option_table(), StoppingRules::option_table(), strategy_option_table(),
          on_cpu::preconditioner_option_table()}) {
        all.insert(all.end(), table.begin(), table.end());
    }
    const auto add_part = [&](std::string_view key, std::string_view help) {
        all.push_back({.key = key, .kind = Option::Kind::part, .default_value = "", .help = help});
    };
    add_part("preconditioner.smoother", "For amg, the smoother on each level");
    add_part("preconditioner.coarse", "For amg, the solver on the coarsest level");
    add_part("preconditioner.preconditioner", "For krylov, the inner solver's preconditioner");
    add_part("preconditioner.fields.N", "For field_split, the preconditioner of field N, from 0");
    return all;
}

OptionTable data_option_table() {
    return {{.key = "problem.fields",
             .kind = Option::Kind::path,
             .default_value = "",
             .help = "Each unknown's field, from 0"}};
}

OptionTable problem_option_table() {
    using namespace io::keys;
    OptionTable all{matrix, rhs, initial_guess, null_space, near_null_space, coordinates, mirror, petsc_values};
    for (const OptionTable& table :
         {data_option_table(), problems::equation_option_table(), problems::random_option_table()}) {
        all.insert(all.end(), table.begin(), table.end());
    }
    return all;
}

OptionTable output_option_table() { return {io::keys::solution, io::keys::history, io::keys::report}; }

}  // namespace krylite
