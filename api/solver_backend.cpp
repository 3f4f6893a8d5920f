#include <algorithm>

#include "api/bridge.hpp"
#include "api/option_table.hpp"
#include "core/text.hpp"
#include "precond/callback.hpp"
#include "solvers/automatic/fallback_chain.hpp"
#include "solvers/driver.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
Block<Inner<T>> copy_vectors(const Device& device, Index rows, std::span<const T> given, std::string_view name) {
    // A rank with no rows learns the number of vectors from the others.
    const Offset own = std::ssize(given) / greater(rows, 1);
    const auto count = int(allreduce(device.ranks, double(own), Ranks::Merge::largest));
    if (std::ssize(given) != Offset{rows} * count)
        throw bad_input("sizes differ: the {} has {} numbers, but the matrix has {} rows", name, given.size(), rows);
    if (count == 0) return {};
    const Array<Inner<T>> copy = device.copy_of(reinterpret_cast<const Inner<T>*>(given.data()), std::ssize(given));
    return {copy, as_vectors(copy.data(), rows, count)};
}

template <class T>
Callback<Inner<T>> callback_of(const LinearOperator<T>& given) {
    if (!given.apply) return {};
    const auto apply = [call = given.apply](const Inner<T>* x, Inner<T>* y) {
        call(reinterpret_cast<const T*>(x), reinterpret_cast<T*>(y));
    };
    return {apply, given.on_host, given.is_definite, given.varies};
}

Block<double> copy_table(const Device& device, Index rows, const std::string& key, std::span<const double> given) {
    if (std::ranges::count(preconditioner_data_table(), key, &Option::key) == 0)
        throw bad_input("no preconditioner reads a table {}", in_quotes(key.substr(data_prefix.size())));
    if (std::ssize(given) != rows)
        throw bad_input("sizes differ: {} has {} numbers, but the matrix has {} rows", key, given.size(), rows);
    const Array<double> copy = device.copy_of(given.data(), rows);
    return {copy, as_vectors(copy.data(), rows)};
}

template <class T>
UserData<Inner<T>> user_data_of(const Device& device, Index rows, const Hints<T>& hints) {
    UserData<Inner<T>> data{.null_space = copy_vectors(device, rows, hints.null_space, "null space"),
                            .near_null_space = copy_vectors(device, rows, hints.near_null_space, "near-null space"),
                            .preconditioner = callback_of(hints.preconditioner)};
    for (const auto& [name, values] : hints.data) {
        const std::string key = std::string(data_prefix) + name;
        data.tables.emplace(key, copy_table(device, rows, key, values));
    }
    if (!on_any(device.ranks, !hints.coordinates.empty())) return data;
    if (data.near_null_space.view) throw bad_input("give either a near-null space or coordinates, not both");
    if ((hints.dimensions != 2 && hints.dimensions != 3) || rows % hints.dimensions != 0 ||
        std::ssize(hints.coordinates) != rows) {
        throw bad_input("sizes differ: {} rows need as many coordinates in 2 or 3 dimensions, but there are {} in {}",
                        rows, hints.coordinates.size(), hints.dimensions);
    }
    data.near_null_space =
        rigid_body_modes<Inner<T>>(device, device.copy_of(hints.coordinates.data(), rows), hints.dimensions);
    return data;
}

/// Of an operator, nothing is known but what the caller says.
template <class T>
SystemMatrix<Inner<T>> system_matrix_of(const LinearOperator<T>& a) {
    return {.a = {{a.rows, a.rows, {}, {}}, {}},
            .sizes = {.of_row = {}, .largest = 1, .diagonal_sign = a.is_definite ? 1 : 0},
            .is_hermitian = [is_definite = a.is_definite] { return is_definite; },
            .product = std::make_shared<CallbackOperator<Inner<T>>>(callback_of(a)),
            .is_matrix_free = true};
}

/// Whether several vectors would outweigh the matrix, and only push one another out of the CPU's caches.
template <class T>
bool crowds_caches(const SystemMatrix<T>& matrix) {
    return !is_gpu && !matrix.off_diagonal && matrix.a.rows > 50'000 && matrix.a.mean_length() < 12;
}

template <class T>
class DeviceSolver final : public detail::SolverBackend<T> {
public:
    DeviceSolver(std::shared_ptr<const Device> device, const SystemMatrix<Inner<T>>& matrix, const Options& options,
                 const Hints<T>& hints)
        : device_(std::move(device)),
          rows_(matrix.a.rows),
          node_size_(on_any(device_->ranks, !hints.coordinates.empty()) ? hints.dimensions : 0),
          driver_(*device_, with_node_size(matrix), user_data_of(*device_, rows_, hints), options,
                  fallback_chain_for<Inner<T>>(*device_, options)),
          b_(*device_),
          x_(*device_),
          batch_(crowds_caches(matrix) ? 1 : max_columns) {}

    std::vector<Result> solve(std::span<const T> b, std::span<T> x, int columns, const Monitor& monitor,
                              const Observer<T>& observer) override {
        const std::size_t size = std::size_t(rows_) * columns;
        agree(device_->ranks, [&] {
            if (b.size() != size || x.size() != size) {
                throw bad_input("sizes differ: the system needs {} numbers, but b has {} and x has {}", size, b.size(),
                                x.size());
            }
            refuse_overlap(b, x);
        });
        const Selection selection(device_->native);
        // The time limit and a cancellation hold for all batches.
        const auto start = std::chrono::steady_clock::now();
        std::vector<Result> results;
        for (int first = 0; first < columns; first += batch_) {
            const Shape shape{rows_, lesser(batch_, columns - first)};
            const Offset skipped = Offset{first} * rows_;
            const Observer<Inner<T>> show = [&](int column, int iteration, std::span<const Inner<T>> iterate) {
                observer(first + column, iteration, {reinterpret_cast<const T*>(iterate.data()), iterate.size()});
            };
            const bool was_cancelled = std::ranges::count(results, Status::cancelled, &Result::status) > 0;
            const Monitor decline = [](int, double) { return false; };
            Input<Inner<T>> loads;
            Vectors<Inner<T>> unknowns;
            agree(device_->ranks, [&] {
                loads = b_.bring(b.data() + skipped, shape);
                unknowns = x_.bring(x.data() + skipped, shape);
            });
            for (Result& result :
                 driver_.solve(loads, unknowns, was_cancelled ? decline : monitor, observer ? show : nullptr, start)) {
                results.push_back(std::move(result));
            }
            x_.give_back();
        }
        device_->wait();
        return results;
    }

    void update_values(const detail::MatrixBackend<T>& a) override {
        const Selection selection(device_->native);
        const auto& given = static_cast<const DeviceMatrix<T>&>(a);
        agree(device_->ranks,
              [&] { driver_.update_values(with_node_size(system_matrix_of(*device_, given.csr, given.halo))); });
    }

    [[nodiscard]] std::optional<Spectrum> spectrum() const override {
        const Selection selection(device_->native);
        return driver_.spectrum();
    }
    [[nodiscard]] Options::Values choices() const override { return driver_.choices(); }
    [[nodiscard]] std::vector<std::string> notes() const override { return driver_.notes(); }
    [[nodiscard]] std::string tree() const override { return driver_.tree(); }

private:
    [[nodiscard]] SystemMatrix<Inner<T>> with_node_size(SystemMatrix<Inner<T>> matrix) const {
        matrix.known_node_size = node_size_;
        return matrix;
    }

    std::shared_ptr<const Device> device_;
    Index rows_;
    int node_size_;  ///< 0 unless coordinates tell it
    Driver<Inner<T>> driver_;
    Staging<T> b_, x_;
    int batch_;  ///< right-hand sides that are solved together
};

}  // namespace

template <class T>
std::unique_ptr<detail::SolverBackend<T>> DeviceMatrix<T>::make_solver(const Options& options,
                                                                       const Hints<T>& hints) const {
    const Selection selection(device->native);
    if (!halo && csr.rows != csr.columns)
        throw bad_input("the matrix is {} x {}, but only a square one can be solved", csr.rows, csr.columns);
    std::unique_ptr<detail::SolverBackend<T>> solver;
    agree(device->ranks, [&] {
        solver = std::make_unique<DeviceSolver<T>>(device, system_matrix_of(*device, csr, halo), options, hints);
    });
    return solver;
}

template <class T>
std::unique_ptr<detail::SolverBackend<T>> matrix_free_solver(const std::shared_ptr<const Device>& device,
                                                             const LinearOperator<T>& a, const Options& options,
                                                             const Hints<T>& hints) {
    const Selection selection(device->native);
    if (device->ranks != nullptr) throw bad_input("with a communicator, a solver needs a matrix");
    return std::make_unique<DeviceSolver<T>>(device, system_matrix_of(a), options, hints);
}

#define INSTANTIATE(T)                                                                                               \
    template std::unique_ptr<detail::SolverBackend<T>> DeviceMatrix<T>::make_solver(const Options&, const Hints<T>&) \
        const;                                                                                                       \
    template std::unique_ptr<detail::SolverBackend<T>> matrix_free_solver(                                           \
        const std::shared_ptr<const Device>&, const LinearOperator<T>&, const Options&, const Hints<T>&);
KRYLITE_FOR_PUBLIC_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
