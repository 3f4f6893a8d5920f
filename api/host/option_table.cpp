#include "api/option_table.hpp"

#include "io/dump.hpp"
#include "io/keys.hpp"
#include "precond/preconditioner.hpp"
#include "problems/equation.hpp"
#include "problems/random_matrix.hpp"
#include "solvers/automatic/plans.hpp"
#include "solvers/driver.hpp"
#include "sparse/formats/plan.hpp"

namespace krylite {

namespace {

/// Options that are declared relative to a scope, under their whole keys.
template <OptionTable (*Declared)()>
OptionTable under(const Scope& scope) {
    OptionTable table = Declared();
    static const std::vector<std::string> keys = [&] {
        std::vector<std::string> whole;
        whole.reserve(table.size());
        for (const Option& option : table) whole.push_back(scope.key(option.key));
        return whole;
    }();
    for (std::size_t k = 0; k < table.size(); ++k) table[k].key = keys[k];
    return table;
}

}  // namespace

OptionTable solver_option_table() {
    OptionTable all{{.key = "device",
                     .kind = Option::Kind::device,
                     .default_value = "auto",
                     .words = "auto|cpu|cuda",
                     .help = "Where to solve; auto takes the GPU if there is one, except for one small krylite solve"},
                    precision_option,
                    operator_option,
                    io::dump_option};
    const Options none;
    for (const OptionTable& table :
         {storage_option_table(), under<on_cpu::method_option_table>(solver_scope(none)), StoppingRules::option_table(),
          OptionTable{on_cpu::memory_option, many_solves_option, on_cpu::renewal_option},
          under<on_cpu::preconditioner_option_table>(preconditioner_scope(none))}) {
        all.insert(all.end(), table.begin(), table.end());
    }
    return all;
}

OptionTable data_option_table() { return on_cpu::preconditioner_data_table(); }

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
