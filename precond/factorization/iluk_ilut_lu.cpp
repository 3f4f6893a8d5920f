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

constexpr Option levels_option{.key = "preconditioner.fill_levels",
                               .kind = Option::Kind::integer,
                               .default_value = "1",
                               .high = 1000,
                               .help = "The k of iluk: how many generations of fill it keeps"};
constexpr Option tolerance_option{.key = "preconditioner.drop_tolerance",
                                  .kind = Option::Kind::real,
                                  .default_value = "0.001",
                                  .high = 1,
                                  .help = "ilut drops entries below this share of their pivot"};
constexpr Option fill_option{.key = "preconditioner.fill_limit",
                             .kind = Option::Kind::real,
                             .default_value = "10",
                             .low = 1,
                             .high = 1e6,
                             .help = "The factors of ilut have at most this many times the entries of the matrix"};
constexpr Option pivot_option{
    .key = "preconditioner.pivot_threshold",
    .kind = Option::Kind::real,
    .default_value = "0.01",
    .high = 1,
    .help = "ilut and lu exchange columns where the diagonal is below this share of its row; 1 is partial pivoting"};
constexpr Option scaling_option{.key = "preconditioner.scaling",
                                .kind = Option::Kind::boolean,
                                .default_value = "true",
                                .help = "iluk, ilut and lu judge entries after equilibrating the rows and columns"};
constexpr Option matching_option{
    .key = "preconditioner.matching",
    .kind = Option::Kind::boolean,
    .default_value = "auto",
    .words = "auto",
    .help =
        "iluk, ilut and lu first move large entries onto the diagonal; auto does so where the diagonal is weak, "
        "unless the method needs symmetry"};
constexpr Option flops_option{.key = "preconditioner.max_flops",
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

FactoringPlan plan_for(Kind kind, const Options& options, bool must_be_definite) {
    FactoringPlan plan{kind, kind == Kind::by_level ? "ILU(k)" : kind == Kind::by_size ? "threshold ILU" : "LU"};
    plan.scales = scaling_option.flag(options);
    if (must_be_definite || !matching_option.is(options, "auto")) plan.matches = matching_option.flag(options);
    plan.is_definite = must_be_definite && kind != Kind::complete;
    if (kind == Kind::by_level) plan.fill_levels = levels_option.integer(options);
    if (kind == Kind::by_size) plan.drop_tolerance = tolerance_option.real(options);
    if (kind != Kind::by_level && !plan.is_definite) plan.pivot_threshold = pivot_option.real(options);
    plan.fill_limit = fill_option.real(options);
    plan.most_flops = flops_option.real(options, DBL_MAX);
    return plan;
}

template <class T>
Factors<T> upload_values(const Device& device, HostFactors<Wide<T>>& found, std::string_view title) {
    for (Wide<T>& pivot : found.pivot) pivot = Wide<T>(1) / pivot;
    const std::vector<T> off_diagonal = converted<T>(std::move(found.off_diagonal.value));
    const std::vector<T> inverse_pivot = converted<T>(std::move(found.pivot));
    if (!std::ranges::all_of(off_diagonal, is_finite<T>) || !std::ranges::all_of(inverse_pivot, is_finite<T>)) {
        throw Failure{Status::zero_pivot, fmt::format("the factors of {} overflowed", title),
                      "Try preconditioner.type=ilut or lu, with a larger preconditioner.pivot_threshold."};
    }
    return {upload<T>(device, off_diagonal), upload<T>(device, inverse_pivot)};
}

template <class T>
std::unique_ptr<Preconditioner<T>> make_factored(const SetupContext<T>& given, Kind kind) {
    const Device& device = given.device;
    const DeviceCsr<T>& a = given.a;
    FactoringPlan plan = plan_for(kind, given.options, given.must_be_definite);
    if (plan.matches.value_or(false) && plan.is_definite) {
        throw Failure{Status::not_symmetric, "the matching would spoil the symmetry that this method needs",
                      "Try preconditioner.matching=false, or solver.method=gmres."};
    }
    plan.noise = is_single<T> ? 1e-6 : 1e-13;
    plan.most_entries = entries_that_fit(device, a, sizeof(Wide<T>) + sizeof(Index), sizeof(T) + sizeof(Index));
    plan.require(a.nonzeros() - a.rows);
    plan.checkpoint = given.checkpoint;
    const std::string ordering =
        kind == Kind::complete ? "amd" : settle_ordering(given, kind == Kind::by_size ? "amd" : "natural");
    plan.order_of = [&](const HostPattern& pattern) {
        if (ordering == "natural") return std::vector<Index>();
        if (ordering == "amd") return minimum_degree_order(pattern);
        const Array<Index> order = order_named(device, upload(device, pattern), ordering);
        return device.download(order.data(), order.size());
    };

    HostFactors<Wide<T>> found =
        factor_on_host<Wide<T>>({a.rows, a.rows, device.download(a.row_start.data(), a.row_start.size()),
                                 device.download(a.column.data(), a.nonzeros()),
                                 converted<Wide<T>>(device.download(a.value.data(), a.nonzeros()))},
                                plan, given.notes);
    given.choices.emplace(matching_option.key, found.is_matched ? "true" : "false");
    const Factors<T> factors = upload_values<T>(device, found, plan.title);
    return sweeps_with(device, upload(device, {found.off_diagonal.row_start, found.off_diagonal.column}), factors,
                       upload<Index>(device, found.row_order), upload<Index>(device, found.column_order));
}

}  // namespace

PreconditionerKind iluk_preconditioner() {
    return {"iluk", {levels_option, ordering_option, scaling_option, matching_option}, [](const auto& given) {
                return make_factored(given, Kind::by_level);
            }};
}

PreconditionerKind ilut_preconditioner() {
    return {.name = "ilut",
            .options = {tolerance_option, fill_option, pivot_option, ordering_option, scaling_option, matching_option},
            .make = [](const auto& given) { return make_factored(given, Kind::by_size); },
            .pacing = Pacing::one_by_one};
}

PreconditionerKind lu_preconditioner() {
    return {.name = "lu",
            .options = {pivot_option, scaling_option, matching_option, flops_option},
            .make = [](const auto& given) { return make_factored(given, Kind::complete); },
            .pacing = Pacing::one_by_one};
}

}  // namespace krylite::KRYLITE_DEVICE
