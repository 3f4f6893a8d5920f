#include "api/option_table.hpp"

#include "io/dump.hpp"

#include "precond/preconditioner.hpp"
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
    return all;
}

}  // namespace krylite
