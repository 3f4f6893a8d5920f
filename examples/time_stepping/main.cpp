// The heat equation by backward Euler, with a step that doubles now and then. The field stays on the device.
#include <cmath>
#include <iostream>
#include <krylite/krylite.hpp>
#include <numbers>

constexpr int n = 500;
constexpr double h = 1.0 / (n + 1), pi = std::numbers::pi;

/// I - dt d^2/dx^2.
krylite::Csr<double> step_matrix(double dt) {
    krylite::Csr<double> a;
    a.rows = a.columns = n;
    for (int i = 0; i < n; ++i) {
        for (int j = std::max(i - 1, 0); j <= std::min(i + 1, n - 1); ++j) {
            a.column.push_back(j);
            a.value.push_back(j == i ? 1 + 2 * dt / (h * h) : -dt / (h * h));
        }
        a.row_start.push_back(std::ssize(a.column));
    }
    return a;
}

int main() {
    // A sine keeps its shape, and each step divides it by 1 + dt lambda.
    std::vector<double> start(n);
    for (int i = 0; i < n; ++i) start[i] = std::sin(pi * (i + 1) * h);
    const double lambda = (2 - 2 * std::cos(pi * h)) / (h * h);
    double dt = 1e-4, amplitude = 1;

    const krylite::Context context;
    krylite::Solver<double> solver(krylite::Matrix<double>(context, step_matrix(dt)),
                                   {{"solver.rtol", "1e-10"}, {"solver.many_solves", "true"}});
    krylite::Vector<double> u(context, start), next(context, start);
    for (int step = 1; step <= 40; ++step) {
        if (step % 10 == 0) {
            dt *= 2;
            solver.update_values(step_matrix(dt).value);
        }
        if (const krylite::Result result = solver.solve(u, next); !result) {
            std::cerr << "step " << step << ": " << result.message << '\n';
            return 1;
        }
        std::swap(u, next);
        amplitude /= 1 + dt * lambda;
    }

    const std::vector<double> end = u.to_host();
    double error = 0;
    for (int i = 0; i < n; ++i) error = std::max(error, std::abs(end[i] - amplitude * start[i]));
    std::cout << "on " << context.name() << ", largest error " << error << '\n';
    return error < 1e-7 ? 0 : 1;
}
