// krylite_compare: Krylite beside the vendor baseline, as one Markdown table.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "apps/inspect/product_bench.hpp"
#include "bench/baseline.hpp"
#include "bench/contender.hpp"
#include "bench/toolkit.hpp"

namespace krylite::bench {
namespace {

struct Request {
    std::vector<std::string> cases;
    std::vector<std::string> tasks{"spmv", "krylov"};
    std::string device = "auto";
    std::optional<int> iterations;
    bool no_vendor = false;
    std::string save;
};

constexpr const char* heading =
    "| case | task | storage | set-up ms | iterations | ms each | total ms | peak / CSR | error | vendor | speed-up | "
    "remarks |\n"
    "| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |";

constexpr const char* legend =
    R"(Cases: poisson5, diffusion5 (N^2 rows); poisson7, diffusion7, convection7, diffusion27, tets (N^3);
anisotropic5, anisotropic7, jumps5, jumps7; elasticity (3 N^3); powerlaw (N).
 Add +dirichlet, +irregular, +masked, +holes or +shuffled to spoil one.
Tasks: spmv, auto (no settings), krylov (CG if the case is symmetric, else BiCGSTAB) or a method, then any options. The
preconditioner is Jacobi unless set, and GMRES stops after 120 iterations unless --iterations is given.
The task toolkit times transposition, permutation, a sum, assembly and A times A, one to a row.
Three words add a remark to a task's row:
  columns=N  a solve for N right-hand sides in one call, as a multiple of the time for one
  update     update_values from device memory, as a share of the set-up
  sweep      with spmv, the fastest named layout, and the time of auto as a multiple of its time
The word coordinates hands the solver the nodes' positions, for elasticity's rigid-body modes.
The vendor always works in double precision and natural order, so compare the totals where Krylite does not.
With precision=single, both sides stop at 1e-4 unless solver.rtol is set.

  krylite_compare poisson7:256 tets+shuffled:128 --task spmv --task cg,preconditioner.type=ilu0

A vendor's solve reads: set-up ms + iterations x ms each = total ms (residual).)";

/// Flushed, so that a run that is cut short keeps its rows.
void print_line(const std::string& line) {
    fmt::print("{}\n", line);
    std::fflush(stdout);
}

std::string krylite_cells(const Measurement& ours) {
    return fmt::format("{} | {:.2f} | {} | {:.4f} | {:.3f} | {:.2f} | {:.1e}", ours.label, ours.setup_ms,
                       ours.iterations, ours.iteration_ms(), ours.total_ms(), ours.peak_share, ours.error);
}

std::string vendor_cells(Baseline& baseline, const Task& task, const Measurement& ours) {
    if (!task.solve) {
        const Measurement csr = baseline.csr_product();
        const Measurement fastest = baseline.fastest_product();
        return fmt::format("{} {:.4f} ({:.0e}), CSR {:.4f} | {:.2f}x, {:.2f}x CSR", fastest.label, fastest.run_ms,
                           fastest.error, csr.run_ms, fastest.run_ms / ours.run_ms, csr.run_ms / ours.run_ms);
    }
    const Measurement theirs = baseline.solve(*task.solve);
    return fmt::format("{} {:.1f} + {} x {:.4f} = {:.3f} ({:.1e}) | {:.2f}x each, {:.2f}x total", theirs.label,
                       theirs.setup_ms, theirs.iterations, theirs.iteration_ms(), theirs.total_ms(), theirs.error,
                       theirs.iteration_ms() / ours.iteration_ms(), theirs.total_ms() / ours.total_ms());
}

/// cuSPARSE's product often runs out of memory, which should not cost the row.
std::string toolkit_vendor_cells(const std::function<double()>& their_ms, const Measurement& ours) try {
    const double ms = their_ms();
    return fmt::format("{:.3f} | {:.2f}x", ms, ms / ours.total_ms());
} catch (const Error& error) {
    return fmt::format("{} |", error.what());
}

void compare_toolkit(const std::string& row, const Problem& problem, const Matrix<double>& resident,
                     Baseline* baseline) {
    measure_toolkit(problem, resident, [&](const Measurement& ours, const std::function<double(Baseline&)>& theirs) {
        const std::string vendor =
            baseline != nullptr && theirs ? toolkit_vendor_cells([&] { return theirs(*baseline); }, ours) : "|";
        print_line(fmt::format("{}{} | | | | {:.3f} | | {:.1e} | {} | |", row, ours.label, ours.total_ms(), ours.error,
                               vendor));
    });
}

/// Prints one row for each task, and returns whether all of them ran.
bool compare_case(const std::string& name, const Request& request, const Context& context) {
    const Problem problem = std::filesystem::exists(name) ? read_problem(name) : make_problem(name);
    if (!request.save.empty()) save_problem(problem, request.save);
    const Matrix<double> resident(context, problem.a.view());
    std::unique_ptr<Baseline> baseline;
    if (!request.no_vendor && context.name() == "cpu") baseline = make_eigen_baseline(problem);
#ifdef KRYLITE_HAS_VENDOR
    if (!request.no_vendor && context.name() != "cpu") baseline = make_vendor_baseline(problem, resident);
#endif
    bool all_ran = true;
    for (const std::string& text : request.tasks) {
        std::string row = fmt::format("| {} | {} | ", name, text);
        try {
            if (text == "toolkit") {
                compare_toolkit(row, problem, resident, baseline.get());
                continue;
            }
            const Task task = parse_task(text, problem, request.iterations);
            const Measurement ours = measure_krylite(problem, resident, task);
            row += krylite_cells(ours) + " | ";
            // Eigen has no match for our other preconditioners.
            const bool has_peer = baseline && (context.name() != "cpu" || !task.solve ||
                                               task.options.get("preconditioner.type") == "jacobi");
            row += has_peer ? vendor_cells(*baseline, task, ours) : "|";
            row += " |";
            for (const std::string& remark : ours.remarks) row += fmt::format(" {}.", remark);
        } catch (const std::exception& error) {
            row += fmt::format("failed: {}", error.what());
            all_ran = false;
        }
        print_line(row + " |");
    }
    return all_ran;
}

bool compare(const Request& request) {
    const Context context(request.device);
    const std::string upload =
        context.name() == "cpu" ? "" : fmt::format(", uploading {:.0f} GB/s", 1e-9 * upload_bandwidth(context));
    print_line(fmt::format("{}, copying {:.0f} GB/s{}\n\n{}", context.hardware(), 1e-9 * app::copy_bandwidth(context),
                           upload, heading));
    bool all_ran = true;
    for (const std::string& name : request.cases) {
        try {
            all_ran &= compare_case(name, request, context);
        } catch (const std::exception& error) {
            print_line(fmt::format("| {} | | failed: {} |", name, error.what()));
            all_ran = false;
        }
    }
    return all_ran;
}

}  // namespace
}  // namespace krylite::bench

int main(int argc, char** argv) try {
    krylite::bench::Request request;
    CLI::App app("Times Krylite beside cuSPARSE and cuBLAS, or Eigen on the CPU, and checks each result on the host.");
    app.footer(krylite::bench::legend);
    app.add_option("cases", request.cases, "Problems, each NAME:N or a matrix file")->required();
    app.add_option("--task", request.tasks, "NAME[,KEY=VALUE]..., run on each case (default: spmv and krylov)")
        ->allow_extra_args(false);
    app.add_option("--device", request.device, "auto, cpu, cuda or cuda:N");
    app.add_option("--iterations", request.iterations, "Stop both sides after this many")->check(CLI::PositiveNumber);
    app.add_option("--save", request.save, "Write the system to this file");
    app.add_flag("--no-vendor", request.no_vendor, "Time Krylite alone");
    CLI11_PARSE(app, argc, argv);
    return krylite::bench::compare(request) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
