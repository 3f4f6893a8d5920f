// -u'' + c(x) u = f with no stored matrix: the stencil and its Jacobi preconditioner are functions.
#include <cmath>
#include <iostream>
#include <krylite/krylite.hpp>

constexpr int n = 1000;

double diagonal(int i) { return 2 + 0.01 * (i + 1); }

void stencil(const double* x, double* y) {
    for (int i = 0; i < n; ++i) y[i] = diagonal(i) * x[i] - (i > 0 ? x[i - 1] : 0) - (i + 1 < n ? x[i + 1] : 0);
}

void jacobi(const double* r, double* z) {
    for (int i = 0; i < n; ++i) z[i] = r[i] / diagonal(i);
}

int main() {
    std::vector<double> exact(n), b(n), x(n);
    for (int i = 0; i < n; ++i) exact[i] = std::sin(0.01 * i);
    stencil(exact.data(), b.data());

    // A function that launches a kernel on context.stream() would leave out on_host.
    const krylite::Context context;
    const krylite::LinearOperator<double> a{.rows = n, .apply = stencil, .on_host = true, .is_definite = true};
    const krylite::LinearOperator<double> m{.rows = n, .apply = jacobi, .on_host = true, .is_definite = true};
    krylite::Solver<double> solver(context, a, {{"solver.rtol", "1e-12"}}, {.preconditioner = m});
    const krylite::Result result = solver.solve(b, x);

    double error = 0;
    for (int i = 0; i < n; ++i) error = std::max(error, std::abs(x[i] - exact[i]));
    std::cout << result.iterations << " iterations, largest error " << error << '\n' << result.message;
    return result && error < 1e-7 ? 0 : 1;
}
