// ILU(k), threshold ILU and sparse LU: their options, and the passage of their factors from the host to the sweeps.
#include <climits>

#include "core/error.hpp"
#include "core/failure.hpp"
#include "core/host_memory.hpp"
#include "precond/factorization/factoring.hpp"
#include "precond/factorization/two_sweeps.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

using Kind = FactoringPlan::Kind;

constexpr Option levels_option{.key = "fill_levels",
                               .kind = Option::Kind::integer,
                               .default_value = "1",
                               .high = 1000,
                               .help = "The k of iluk: how many generations of fill it keeps"};
constexpr Option tolerance_option{.key = "drop_tolerance",
                                  .kind = Option::Kind::real,
                                  .default_value = "0.001",
                                  .high = 1,
                                  .help = "ilut drops entries below this share of their pivot"};
constexpr Option fill_option{.key = "fill_limit",
                             .kind = Option::Kind::real,
                             .default_value = "10",
                             .low = 1,
                             .high = 1e6,
                             .help = "The factors of ilut have at most this many times the entries of the matrix"};
constexpr Option pivot_option{
    .key = "pivot_threshold",
    .kind = Option::Kind::real,
    .default_value = "0.01",
    .high = 1,
    .help = "ilut and lu exchange columns where the diagonal is below this share of its row; 1 is partial pivoting"};
constexpr Option scaling_option{.key = "scaling",
                                .kind = Option::Kind::boolean,
                                .default_value = "true",
                                .help = "iluk, ilut and lu judge entries after equilibrating the rows and columns"};
constexpr Option matching_option{
    .key = "matching",
    .kind = Option::Kind::boolean,
    .default_value = "auto",
    .words = "auto",
    .help =
        "iluk, ilut and lu first move large entries onto the diagonal; auto does so where the diagonal is weak, "
        "unless the method needs symmetry"};
constexpr Option flops_option{.key = "max_flops",
                              .kind = Option::Kind::real,
                              .default_value = "none",
                              .words = "none",
                              .help = "lu does not start if it would take more operations than this"};

template <class To, class From>
std::vector<To> converted(std::vector<From> values) {
    if constexpr (std::is_same_v<To, From>) {
        return values;
    } else {
        return std::vector<To>(values.begin(), values.end());
    }
}

template <class T>
Array<T> upload(const Device& device, std::span<const T> values) {
    return device.copy_of(values.data(), Offset(values.size()));
}

Pattern upload(const Device& device, const HostPattern& a) {
    return {a.rows(), a.rows(), upload(device, a.row_start), upload(device, a.column)};
}

/// At the peak the host holds the factors twice over, beside a few copies of A, and the device twice.
Offset entries_that_fit(const Device& device, const Pattern& a, double wide_bytes, double stored_bytes) {
    const double on_host = double(available_host_bytes()) - 5 * wide_bytes * double(a.nonzeros()) - 200.0 * a.rows;
    const double on_device = double(device.free_bytes()) - 8 * stored_bytes * a.rows;
    const double fit = lesser(on_host / ((is_gpu ? 3 : 4) * wide_bytes), on_device / (2 * stored_bytes));
    return Offset(lesser<double>(greater(fit, 0.0), INT_MAX / 2));  // Eigen counts them in an int
}

FactoringPlan plan_for(Kind kind, const Scope& options, bool must_be_definite) {
    FactoringPlan plan{kind, kind == Kind::by_level ? "ILU(k)" : kind == Kind::by_size ? "threshold ILU" : "LU"};
    plan.scales = scaling_option.flag(options);
    if (must_be_definite || !matching_option.is_auto(options)) plan.matches = matching_option.flag(options);
    plan.is_definite = must_be_definite && kind != Kind::complete;
    if (kind == Kind::by_level) plan.fill_levels = levels_option.integer(options);
    if (kind == Kind::by_size) plan.drop_tolerance = tolerance_option.real(options);
    if (kind != Kind::by_level && !plan.is_definite) plan.pivot_threshold = pivot_option.real(options);
    plan.fill_limit = fill_option.real(options);
    plan.most_flops = flops_option.real(options, DBL_MAX);
    return plan;
}

template <class T>
Factors<T> upload_values(const Surroundings& around, HostFactors<Wide<T>>& found, std::string_view title) {
    for (Wide<T>& pivot : found.pivot) pivot = Wide<T>(1) / pivot;
    const std::vector<T> off_diagonal = converted<T>(std::move(found.off_diagonal.value));
    const std::vector<T> inverse_pivot = converted<T>(std::move(found.pivot));
    if (!std::ranges::all_of(off_diagonal, is_finite<T>) || !std::ranges::all_of(inverse_pivot, is_finite<T>)) {
        throw Failure{
            Status::zero_pivot, fmt::format("the factors of {} overflowed", title),
            fmt::format("Try {0}type=ilut or lu, with a larger {0}pivot_threshold.", around.options.prefix())};
    }
    return {upload<T>(around.device, off_diagonal), upload<T>(around.device, inverse_pivot)};
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_factored(const SetupContext<T>& given, Kind kind) {
    const Device& device = given.device;
    const DeviceCsr<T>& a = given.matrix.a;
    FactoringPlan plan = plan_for(kind, given.options, given.demands.must_be_definite);
    if (plan.matches.value_or(false) && plan.is_definite) {
        throw Failure{Status::not_symmetric, "the matching would spoil the symmetry that this method needs",
                      fmt::format("Try {}matching=false, or solver.method=gmres.", given.options.prefix())};
    }
    plan.noise = is_single<T> ? 1e-6 : 1e-13;
    plan.most_entries = entries_that_fit(device, a, sizeof(Wide<T>) + sizeof(Index), sizeof(T) + sizeof(Index));
    plan.require(a.nonzeros() - a.rows);
    plan.checkpoint = given.log.checkpoint;
    plan.diagonal_sign = given.matrix.sizes.has_zero_diagonal ? 0 : given.matrix.sizes.diagonal_sign;
    plan.name_of = [&](Index row) { return given.matrix.name_of(device, row); };
    const Ordering if_auto = kind == Kind::by_level ? Ordering::natural : Ordering::amd;
    const Ordering ordering = kind == Kind::complete ? if_auto : settle_ordering(given, if_auto);
    plan.order_of = [&](const HostPattern& pattern) {
        if (ordering == Ordering::natural) return std::vector<Index>();
        if (ordering == Ordering::amd) return minimum_degree_order(pattern);
        const Array<Index> order = order_of(device, upload(device, pattern), ordering);
        return device.download(order.data(), order.size());
    };

    HostFactors<Wide<T>> found =
        factor_on_host<Wide<T>>({a.rows, a.rows, device.download(a.row_start.data(), a.row_start.size()),
                                 device.download(a.column.data(), a.nonzeros()),
                                 converted<Wide<T>>(device.download(a.value.data(), a.nonzeros()))},
                                plan, given.log.notes);
    given.choose(matching_option, found.is_matched ? "true" : "false");
    const Factors<T> factors = upload_values<T>(given, found, plan.title);
    return sweeps_with(device, upload(device, {found.off_diagonal.row_start, found.off_diagonal.column}), factors,
                       upload<Index>(device, found.row_order), upload<Index>(device, found.column_order));
}

}  // namespace

PreconditionerKind iluk_preconditioner() {
    return {.options = {levels_option, ordering_option, scaling_option, matching_option},
            .make = [](const auto& given) { return make_factored(given, Kind::by_level); },
            .traits = {.definite = Definite::if_matrix_is}};
}

PreconditionerKind ilut_preconditioner() {
    return {.options = {tolerance_option, fill_option, pivot_option, ordering_option, scaling_option, matching_option},
            .make = [](const auto& given) { return make_factored(given, Kind::by_size); },
            .traits = {.definite = Definite::if_matrix_is, .pacing = Pacing::one_by_one},
            .way_to_strengthen = "a larger preconditioner.fill_limit"};
}

PreconditionerKind lu_preconditioner() {
    return {.options = {pivot_option, scaling_option, matching_option, flops_option},
            .make = [](const auto& given) { return make_factored(given, Kind::complete); },
            .traits = {.definite = Definite::if_matrix_is, .pacing = Pacing::one_by_one, .is_direct = true}};
}

}  // namespace krylite::KRYLITE_DEVICE
