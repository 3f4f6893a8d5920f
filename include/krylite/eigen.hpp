// Solvers with the interface of Eigen's iterative ones, described in docs/eigen.md.
#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <algorithm>
#include <charconv>
#include <complex>
#include <future>
#include <limits>

#include "krylite/solver.hpp"

namespace krylite {

/// `UpLo` says which triangle of a Hermitian matrix is read; both stand for the whole matrix, Hermitian or not.
/// The matrix is copied, and need not outlive the call that takes it. Bad input throws `Error`.
template <class SparseMatrix, int UpLo = Eigen::Lower | Eigen::Upper>
class EigenSolver : public Eigen::SparseSolverBase<EigenSolver<SparseMatrix, UpLo>> {
public:
    using MatrixType = SparseMatrix;
    using Scalar = typename MatrixType::Scalar;
    using RealScalar = double;
    using StorageIndex = typename MatrixType::StorageIndex;
    enum { ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic };
    static_assert(std::is_same_v<Scalar, double> || std::is_same_v<Scalar, std::complex<double>>,
                  "Krylite takes double or std::complex<double>");

    explicit EigenSolver(Options options = {}) : options_(std::move(options)) { this->m_isInitialized = true; }
    template <class Derived>
    explicit EigenSolver(const Eigen::SparseMatrixBase<Derived>& a, Options options = {})
        : EigenSolver(std::move(options)) {
        compute(a);
    }

    template <class Derived>
    EigenSolver& compute(const Eigen::SparseMatrixBase<Derived>& a) {
        return analyzePattern(a).factorize(a);
    }

    /// Only forgets the last matrix: the set-up needs values, and so waits for `factorize`.
    template <class Derived>
    EigenSolver& analyzePattern(const Eigen::SparseMatrixBase<Derived>& /*a*/) {
        forget();
        return *this;
    }

    /// On the pattern of the last call, it redoes only the work that depends on the values.
    template <class Derived>
    EigenSolver& factorize(const Eigen::SparseMatrixBase<Derived>& a) {
        if constexpr (UpLo != (Eigen::Lower | Eigen::Upper)) {
            if (a.rows() != a.cols()) throw Error(Fault::bad_input, "the matrix must be square");
            take(Stored(a.derived().template selfadjointView<UpLo>()));
        } else if constexpr (std::is_same_v<Derived, Stored>) {
            take(a.derived());
        } else {
            take(Stored(a.derived()));
        }
        return *this;
    }

    template <class Rhs, class Guess>
    [[nodiscard]] Eigen::SolveWithGuess<EigenSolver, Rhs, Guess> solveWithGuess(const Eigen::MatrixBase<Rhs>& b,
                                                                                const Guess& guess) const {
        return {*this, b.derived(), guess};
    }

    /// After `compute`, a change of any option makes the next solve redo the set-up.
    template <class Value>
    EigenSolver& setOption(std::string_view key, const Value& value) {
        const Options::Values before = options_.values();
        if (options_.set(key, value).values() != before) solver_.reset();
        return *this;
    }
    /// A vector with one real or whole number for each row, such as "fields". The next solve redoes the set-up.
    template <class Derived>
    EigenSolver& setData(const std::string& name, const Eigen::DenseBase<Derived>& values) {
        const Eigen::VectorXd reals = values.derived().template cast<double>();
        data_[name].assign(reals.begin(), reals.end());
        solver_.reset();
        return *this;
    }
    EigenSolver& setTolerance(double tolerance) { return setOption("solver.rtol", tolerance); }
    /// A negative number stands for the default, as in Eigen.
    EigenSolver& setMaxIterations(Eigen::Index count) {
        constexpr std::string_view key = "solver.max_iterations";
        const Eigen::Index most = std::numeric_limits<int>::max();
        return setOption(key, count < 0 ? Options().get(key) : std::to_string(std::min(count, most)));
    }
    [[nodiscard]] double tolerance() const {
        constexpr std::string_view key = "solver.rtol";
        return std::stod(options_.get(key) == "auto" ? Options().get(key) : options_.get(key));
    }
    [[nodiscard]] Eigen::Index maxIterations() const { return Eigen::Index(number("solver.max_iterations")); }

    /// These three tell of the worst column of the last solve.
    [[nodiscard]] Eigen::ComputationInfo info() const {
        const auto failed = std::ranges::find_if(results_, [](const Result& result) { return !result; });
        if (failed == results_.end()) return Eigen::Success;
        const bool ran_out = failed->status == Status::iteration_limit || failed->status == Status::time_limit ||
                             failed->status == Status::cancelled || failed->status == Status::stagnated ||
                             failed->status == Status::rounding_limit;
        return ran_out ? Eigen::NoConvergence : Eigen::NumericalIssue;
    }
    [[nodiscard]] Eigen::Index iterations() const { return largest(&Result::iterations); }
    [[nodiscard]] double error() const { return largest(&Result::relative_residual); }

    /// One for each column of the last solve, with the cause of a failure.
    [[nodiscard]] const std::vector<Result>& results() const { return results_; }
    /// For `config`, `notes`, `tree`, `spectrum` and `set_monitor`. It lasts until the next set-up.
    [[nodiscard]] Solver<Scalar>& solver() const {
        if (!matrix_) throw Error(Fault::bad_input, "call compute or factorize first");
        if (!solver_) solver_.emplace(current_matrix(), options_, hints());
        return *solver_;
    }

    [[nodiscard]] Eigen::Index rows() const { return matrix_ ? matrix_->rows() : 0; }
    [[nodiscard]] Eigen::Index cols() const { return rows(); }

    // What Eigen's expressions call.
    template <class Rhs, class Dest>
    void _solve_impl(const Eigen::MatrixBase<Rhs>& b, Eigen::MatrixBase<Dest>& x) const {
        solve_into(b.derived(), x.derived(), false);
    }
    template <class Rhs, class Dest>
    void _solve_impl(const Eigen::SparseMatrixBase<Rhs>& b, Eigen::SparseMatrixBase<Dest>& x) const {
        Dense dense(rows(), b.cols());
        solve_into(Dense(b.derived()), dense, false);
        x.derived() = dense.sparseView();
    }
    template <class Rhs, class Dest>
    void _solve_with_guess_impl(const Rhs& b, Dest& x) const {
        solve_into(b, x, true);
    }

private:
    using Stored =
        Eigen::SparseMatrix<Scalar, MatrixType::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor, StorageIndex>;
    using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
    template <class Block>
    static constexpr bool is_packed =
        std::is_base_of_v<Eigen::PlainObjectBase<Block>, Block> && (!Block::IsRowMajor || Block::IsVectorAtCompileTime);

    /// A copy of the pattern would take longer than a GPU's whole set-up, so it is known by the hashes of its parts.
    static std::vector<std::size_t> hashes_of(std::span<const StorageIndex> starts,
                                              std::span<const StorageIndex> inner) {
        constexpr std::size_t least_part = 4'000'000;
        std::vector<std::future<std::size_t>> parts;
        for (const auto indices : {starts, inner}) {
            const std::string_view bytes(reinterpret_cast<const char*>(indices.data()), indices.size_bytes());
            const std::size_t part = std::max(least_part, bytes.size() / 12 + 1);
            for (std::size_t first = 0; first < bytes.size(); first += part)
                parts.push_back(std::async(bytes.size() > least_part ? std::launch::async : std::launch::deferred,
                                           std::hash<std::string_view>(), bytes.substr(first, part)));
        }
        std::vector<std::size_t> hashes;
        hashes.reserve(parts.size());
        for (auto& part : parts) hashes.push_back(part.get());
        return hashes;
    }

    void forget() {
        solver_.reset();
        matrix_.reset();
        new_values_.clear();
        results_.clear();
    }

    void take(const Stored& a) {
        if (!a.isCompressed()) {
            Stored compressed = a;
            compressed.makeCompressed();
            return take(compressed);
        }
        const std::span starts(a.outerIndexPtr(), a.outerSize() + 1), inner(a.innerIndexPtr(), a.nonZeros());
        const std::span values(a.valuePtr(), a.nonZeros());
        results_.clear();
        const std::vector<std::size_t> hashes = hashes_of(starts, inner);
        if (matrix_ && a.rows() == a.cols() && hashes == pattern_) {
            solver().update_values(values);
            new_values_.assign(values.begin(), values.end());
            return;
        }
        forget();
        const Matrix<Scalar> matrix(Context(device_for_host_system(options_, a.nonZeros())),
                                    SparseView<Scalar>{.layout = Stored::IsRowMajor ? Layout::csr : Layout::csc,
                                                       .rows = a.rows(),
                                                       .columns = a.cols(),
                                                       .row = Stored::IsRowMajor ? starts : inner,
                                                       .column = Stored::IsRowMajor ? inner : starts,
                                                       .value = values});

        device_ = options_.get("device");
        solver_.emplace(matrix, options_, hints());
        matrix_ = matrix;
        pattern_ = hashes;
    }

    [[nodiscard]] Hints<Scalar> hints() const { return {.data = {data_.begin(), data_.end()}}; }

    [[nodiscard]] Matrix<Scalar> current_matrix() const {
        if (options_.get("device") != device_) throw Error(Fault::bad_input, "after a change of device, call compute");
        return new_values_.empty() ? *matrix_ : matrix_->with_values(new_values_);
    }

    template <class Rhs, class Dest>
    void solve_into(const Rhs& b, Dest& x, bool has_guess) const {
        if constexpr (!is_packed<Rhs>) {
            solve_into(Dense(b), x, has_guess);
        } else if constexpr (!is_packed<Dest>) {
            Dense packed = x;
            solve_into(b, packed, has_guess);
            x = packed;
        } else {
            if (b.size() > 0 && b.data() == x.data()) return solve_into(Dense(b), x, has_guess);  // x = solve(x)
            if (!has_guess) x.setZero();
            results_ =
                solver().solve({b.data(), std::size_t(b.size())}, {x.data(), std::size_t(x.size())}, int(b.cols()));
        }
    }

    template <class Number>
    [[nodiscard]] Number largest(Number Result::* field) const {
        return results_.empty() ? Number(0) : (*std::ranges::max_element(results_, {}, field)).*field;
    }

    [[nodiscard]] double number(std::string_view key) const {
        const std::string text = (solver_ ? solver_->config() : options_).get(key);
        double value = 0;
        std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), text.data() + text.size(), value);
        return value;
    }

    Options options_;
    std::map<std::string, std::vector<double>> data_;
    std::string device_;
    std::optional<Matrix<Scalar>> matrix_;
    std::vector<std::size_t> pattern_;
    std::vector<Scalar> new_values_;  ///< from the last `factorize` on the same pattern, for a later set-up
    mutable std::optional<Solver<Scalar>> solver_;
    mutable std::vector<Result> results_;
};

namespace detail {
inline Options with_method(Options options, std::string_view method) { return options.set("solver.method", method); }
}  // namespace detail

/// Like Eigen's, it reads only the lower triangle by default. The options choose the preconditioner.
template <class SparseMatrix, int UpLo = Eigen::Lower>
class ConjugateGradient : public EigenSolver<SparseMatrix, UpLo> {
public:
    explicit ConjugateGradient(const Options& options = {})
        : EigenSolver<SparseMatrix, UpLo>(detail::with_method(options, "cg")) {}
    template <class Derived>
    explicit ConjugateGradient(const Eigen::SparseMatrixBase<Derived>& a, const Options& options = {})
        : ConjugateGradient(options) {
        this->compute(a);
    }
};

template <class SparseMatrix>
class BiCGSTAB : public EigenSolver<SparseMatrix> {
public:
    explicit BiCGSTAB(const Options& options = {})
        : EigenSolver<SparseMatrix>(detail::with_method(options, "bicgstab")) {}
    template <class Derived>
    explicit BiCGSTAB(const Eigen::SparseMatrixBase<Derived>& a, const Options& options = {}) : BiCGSTAB(options) {
        this->compute(a);
    }
};

}  // namespace krylite
