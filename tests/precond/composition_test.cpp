// Preconditioners within preconditioners, through the public interface.
#include "tests/support/matrices.hpp"

namespace krylite::test {

namespace {

/// From text such as "type=amg smoother.type=ssor".
std::string nested(const std::string& keys) {
    std::string settings = " " + keys;
    for (std::size_t at = 0; at != std::string::npos; at = settings.find(' ', at + 1))
        settings.insert(at + 1, "preconditioner.");
    return settings;
}

template <class T>
int iterations_for(const Sparse<T>& a, const std::string& settings, const Hints<T>& hints = {}) {
    const Dense<T> b = random_vector<T>(a.rows());
    Dense<T> x = Dense<T>::Zero(a.rows());
    Solver<T> solver(upload(a), options("solver.stop=plain " + settings), hints);
    const Result result = solver.solve(in(b), out(x));
    INFO(settings << "\n" << solver.tree() << result.message);
    CHECK(result);
    CHECK(relative_error<T>(a * x, b) < 1.001e-8);
    for (const std::string& note : solver.notes()) CHECK(note.find("so the solver") == std::string::npos);
    return result.iterations;
}

/// Two diffusing fields, interleaved. The second feels the first by `forward`, and the first the second by `back`.
Sparse<double> two_fields(double forward, double back) {
    const Sparse<double> one = grid_matrix<double>(20, 17, 1, 3);
    Entries<double> entries;
    for (int i = 0; i < one.rows(); ++i) {
        for (Sparse<double>::InnerIterator entry(one, i); entry; ++entry) {
            for (int field = 0; field < 2; ++field)
                entries.emplace_back(2 * i + field, 2 * int(entry.col()) + field, (1 + field) * entry.value());
        }
        entries.insert(entries.end(), {{2 * i + 1, 2 * i, forward}, {2 * i, 2 * i + 1, back}});
    }
    return from_entries(2 * int(one.rows()), 2 * int(one.rows()), entries);
}

}  // namespace

TEMPLATE_TEST_CASE("Multigrid takes any smoother, and a stronger one saves iterations", "[composition][quick]", double,
                   ComplexDouble) {
    const double wind = GENERATE(0.0, 3.0);
    const Sparse<TestType> a = grid_matrix<TestType>(40, 35, 1, 3, wind);
    const auto with = [&](const std::string& smoother) {
        return iterations_for(a, nested("type=amg sweeps=1 smoother.type=" + smoother));
    };
    const int usual = with("l1_jacobi");
    for (const char* stronger :
         {"ssor", "ilu0", "ilu0 smoother.ordering=multicolor", "krylov smoother.max_iterations=4"})
        CHECK(with(stronger) < usual);
    // Its polynomial is made for real eigenvalues.
    if (wind == 0) CHECK(with("chebyshev") < usual);
    CHECK(with("block_jacobi") < 1.3 * usual);
}

TEMPLATE_TEST_CASE("Multigrid takes any coarse solver", "[composition][quick]", double, ComplexDouble) {
    const Sparse<TestType> a = grid_matrix<TestType>(40, 35, 1, 3);
    const auto with = [&](const std::string& coarse) {
        return iterations_for(a, nested("type=amg max_levels=2 coarse.type=" + coarse));
    };
    const int exact = with("dense_inverse");
    CHECK(std::abs(with("lu") - exact) <= 1);
    CHECK(std::abs(with("krylov coarse.rtol=1e-4 coarse.max_iterations=100 coarse.preconditioner.type=ic0") - exact) <=
          1);
    CHECK(with("amg coarse.coarse_size=20") <= exact + 5);
    CHECK(with("jacobi") > 1.5 * exact);
    CHECK(iterations_for(a, nested("type=amg max_levels=1 precision=double coarse.type=lu")) == 1);
}

TEST_CASE("Multigrid's options shape its levels and its cycle", "[composition]") {
    const Sparse<double> a = grid_matrix<double>(64, 64, 1);
    const Dense<double> b = random_vector<double>(a.rows());
    CHECK_CONTAINS(solve(a, b, nested("type=amg max_levels=2")).notes, "levels of 4096, 512 rows");
    CHECK_CONTAINS(solve(a, b, nested("type=amg coarse_size=1024")).notes, "levels of 4096, 1024 rows");
    const Sparse<double> rough = grid_matrix<double>(64, 64, 1, 99);
    CHECK(solve(rough, b, nested("type=amg strength_threshold=0.9")).notes !=
          solve(rough, b, nested("type=amg")).notes);
    const auto with = [&](const std::string& cycle) {
        return iterations_for(a, nested("type=amg coarse_size=8 cycle=" + cycle));
    };
    CHECK(with("w") < with("v"));
    CHECK(with("k") < with("v"));
    CHECK_CONTAINS(refusal([&] { solve(a, b, "solver.method=cg" + nested("type=amg cycle=k")); }), "fcg or fgmres");
}

TEMPLATE_TEST_CASE("Each method serves as a preconditioner", "[composition][quick]", double, ComplexDouble) {
    const Sparse<TestType> a = grid_matrix<TestType>(12, 11, 1, 3);
    for (const std::string method : {"auto", "cg", "fcg", "minres", "bicgstab", "gmres", "fgmres"}) {
        // Each outer step gains what one inner solve does.
        CHECK(iterations_for(a, nested("type=krylov rtol=1e-3 max_iterations=100 method=" + method)) <= 3);
        CHECK(iterations_for(a, nested("type=krylov max_iterations=3 preconditioner.type=ssor method=" + method)) <=
              12);
    }
    const Dense<TestType> b = random_vector<TestType>(a.rows());
    CHECK_CONTAINS(refusal([&] { solve(a, b, "solver.method=gmres" + nested("type=krylov")); }), "fcg or fgmres");
}

TEST_CASE("A field split with exact blocks inverts a block diagonal or block triangular matrix",
          "[composition][quick]") {
    std::vector<double> fields(two_fields(0, 0).rows());
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = double(i % 2);
    const Hints<double> hints{.data = {{"fields", fields}}};
    const std::string exact = "type=field_split fields.0.type=lu fields.1.type=lu";
    CHECK(iterations_for(two_fields(0, 0), nested(exact), hints) == 1);
    CHECK(iterations_for(two_fields(1, 0), nested(exact), hints) == 2);
    CHECK(iterations_for(two_fields(1, 0), nested(exact + " composition=multiplicative"), hints) == 1);
    CHECK(iterations_for(two_fields(1, 0), nested(exact + " composition=multiplicative block_size=2")) == 1);
    CHECK(iterations_for(two_fields(0.02, 0.02), nested("type=field_split"), hints) < 25);
    // A block is symmetric though the whole is not.
    CHECK(iterations_for(two_fields(1, 0), nested("type=field_split fields.0.type=ic0 fields.1.type=krylov"), hints) <
          90);

    CHECK(iterations_for(two_fields(0, 0),
                         nested("type=amg max_levels=1 precision=double coarse.type=field_split "
                                "coarse.fields.0.type=lu coarse.fields.1.type=lu"),
                         hints) == 1);

    fields[7] = 0.5;
    CHECK_CONTAINS(refusal([&] { Solver<double>(upload(two_fields(0, 0)), options(nested(exact)), hints); }),
                   "0.5 in row 8");
    CHECK_CONTAINS(refusal([&] { Solver<double>(upload(grid_matrix<double>(9, 7, 1)), options(nested(exact))); }),
                   "problem.fields");
    CHECK_CONTAINS(refusal([&] { Solver<double>(upload(two_fields(0, 0)), {}, {.data = {{"field", fields}}}); }),
                   "\"field\"");
}

TEST_CASE("Nested parts take several right-hand sides, new values and a renumbering", "[composition][quick]") {
    const std::string parts =
        GENERATE("type=amg smoother.type=ilu0 coarse.type=krylov coarse_size=40", "type=krylov preconditioner.type=amg",
                 "type=field_split composition=multiplicative fields.0.smoother.type=chebyshev fields.1.type=krylov");
    const std::string general = GENERATE("", "storage.renumber=rcm", "storage.renumber=clusters", "precision=mixed");
    INFO(general << ", " << parts);
    Sparse<double> a = two_fields(0.02, 0.01);
    std::vector<double> fields(a.rows());
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = double(i % 2);
    Solver<double> solver(upload(a), options(general + nested(parts)), {.data = {{"fields", fields}}});
    for (int round = 0; round < 2; ++round) {
        Dense<double> b = random_vector<double>(3 * a.rows(), round);
        b.segment(a.rows(), a.rows()).setZero();
        Dense<double> x = Dense<double>::Zero(b.size());
        for (const Result& result : solver.solve(in(b), out(x), 3)) CHECK(result);
        for (int c = 0; c < 3; ++c)
            CHECK(relative_error<double>(a * x.segment(c * a.rows(), a.rows()), b.segment(c * a.rows(), a.rows())) <
                  1.001e-8);
        a.diagonal() *= 1.01;
        solver.update_values(to_csr(a).value);
    }
}

TEST_CASE("A renumbering keeps together the rows that a part takes as one block", "[composition]") {
    const std::string parts =
        nested("type=krylov max_iterations=1 preconditioner.type=block_jacobi preconditioner.block_size=4");
    const Sparse<double> a = grid_matrix<double>(12, 11, 1, 3);
    CHECK(std::abs(iterations_for(a, "storage.renumber=rcm" + parts) - iterations_for(a, parts)) <= 1);
}

TEST_CASE("The tree shows what was built, and a note names each key that nothing read", "[composition]") {
    const Solver<double> solver(upload(grid_matrix<double>(40, 35, 1)),
                                options("solver.restart=9 storage.format=csr storage.ell_width=3" +
                                        nested("type=amg degree=5 omega=1 smoother.type=ssor smoother.omega=1.2 "
                                               "smoother.degree=2 coarse.type=krylov fields.3.type=lu")));
    CHECK_CONTAINS(solver.tree(), "fcg\n  preconditioner: amg aggregation=adaptive ");
    CHECK_CONTAINS(solver.tree(),
                   "\n    coarse: krylov method=cg rtol=0.01 max_iterations=10\n      preconditioner: jacobi\n    "
                   "smoother: ssor ordering=natural omega=1.2\n");
    std::vector<std::string> unread;
    for (const std::string& note : solver.notes()) {
        if (note.find("has no effect") != std::string::npos) unread.push_back(note.substr(0, note.find(' ')));
    }
    CHECK(unread == std::vector<std::string>{"solver.restart", "storage.ell_width", "preconditioner.degree",
                                             "preconditioner.fields.3.type", "preconditioner.smoother.degree"});

    // What it chose, given back to it, builds the same.
    CHECK(Solver<double>(upload(grid_matrix<double>(40, 35, 1)), solver.config()).tree() == solver.tree());
}

TEST_CASE("A part's failure names the part's own key", "[composition]") {
    const Sparse<double> a = grid_matrix<double>(40, 35, 1, 3, 2);
    const Dense<double> b = random_vector<double>(a.rows());
    CHECK_CONTAINS(solve(a, b, nested("type=amg smoother.type=ic0")).result.message,
                   "preconditioner.smoother.type=ilu0");
    CHECK_CONTAINS(refusal([&] { solve(a, b, nested("type=amg coarse.type=user")); }),
                   "preconditioner.coarse.type cannot be user");
}

}  // namespace krylite::test
