#include "solvers/automatic/fallback_chain.hpp"

#include "core/error.hpp"
#include "solvers/automatic/plans.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

constexpr int most_shortfalls = 3;
/// From this many non-zeros on, another attempt is too costly to be tried against rounding.
constexpr Offset worth_giving_up = 100'000;

/// Ends a set-up that the caller no longer waits for.
struct Interruption {};

std::string_view setback_text(std::optional<Status> verdict) {
    if (!verdict) return "was too slow";
    if (verdict == Status::not_definite) return "met an indefinite matrix or preconditioner";
    if (verdict == Status::breakdown) return "broke down";
    return verdict == Status::diverged ? "diverged" : "stalled";
}

/// Whether a run in single precision suggests that it will not get there.
bool falls_short(const Run& run, const Norms& after) {
    return after.reducible > (run.claims_progress() ? greater(0.5 * run.norm, 2 * run.claimed) : 0.999 * run.norm);
}

/// How the present attempt fares on one column.
struct Watch {
    ConvergenceMonitor monitor;
    bool lags = false;
    int shortfalls = 0;  ///< runs in a row in which single precision gained nothing
};

template <class T>
class FallbackChain final : public Fallback<T> {
public:
    FallbackChain(const Device& device, const Options& options) : device_(device), options_(options) {}

    void set_up(const LinearSystem<T>& system, SolverSlot<T>& slot) override {
        std::vector<Attempt> attempts = attempts_for(situation_of(system), options_);
        // New values go on with the attempt that the last solve came to, unless they call for another plan.
        if (attempts != plan_.attempts() || slot.failure()) {
            plan_ = Plan(std::move(attempts));
            this->notes.clear();
            put_attempt_in(slot);
        }
        set_up_or_move_on(slot, [] {});
    }

    void watch(int column, const StoppingCriterion& criterion) override { watches_[column] = {monitor_for(criterion)}; }

    bool keeps_up(int column, double residual) override {
        Watch& watch = watches_[column];
        watch.lags = watch.lags || !watch.monitor.keeps_up(residual);
        return !watch.lags;
    }

    /// Single precision gets half of a long budget, which leaves double a fair try.
    [[nodiscard]] int iterations_to_keep() const override {
        return may_go_double() && max_iterations_ >= 2000 ? max_iterations_ / 2 : 0;
    }

    void review(OuterLoop<T>& loop, Job<T>& job, std::span<const Run> runs) override {
        for (std::size_t c = 0; c < runs.size(); ++c) {
            if (runs[c].step_limit > 0) update(watches_[c], runs[c], job.columns[c].criterion);
        }
        for (int c = 0; c < int(runs.size()); ++c) {
            if (const std::optional<Setback> setback = setback_of(loop.system.matrix, job, c))
                return change_attempt(loop, job, c, *setback);
        }
    }

private:
    [[nodiscard]] Situation situation_of(const LinearSystem<T>& system) const {
        const SystemMatrix<T>& matrix = system.matrix;
        const double mean_length = double(matrix.global_nonzeros) / double(greater<Offset>(1, matrix.global_rows()));
        return {.machine = is_gpu ? gpu_machine : cpu_machine,
                .rows = matrix.global_rows(),
                .nonzeros = matrix.global_nonzeros,
                .has_hubs = has_hubs(matrix.sizes.longest_row, mean_length),
                .is_distributed = bool(matrix.off_diagonal),
                .has_zero_diagonal = matrix.sizes.has_zero_diagonal,
                .diagonal_has_one_sign = matrix.sizes.diagonal_has_one_sign(),
                .off_diagonal_weight = matrix.sizes.off_diagonal_weight,
                .has_near_null_space = on_any(device_.ranks, bool(system.data.near_null_space.view)),
                .is_hermitian = matrix.is_hermitian,
                .is_coupled_flow = [&] { return matrix.is_coupled_flow(device_); },
                .named = traits_of(preconditioner_scope(options_), PreconditionerType::none)};
    }

    [[nodiscard]] bool may_go_double() const {
        return in_single_ && precision_of(options_) == Precision::mixed && !plan_.is_short_of_memory();
    }
    [[nodiscard]] ConvergenceMonitor monitor_for(const StoppingCriterion& criterion) const {
        return {criterion.latest().reducible, criterion.goal(), plan_.patience()};
    }

    void put_attempt_in(SolverSlot<T>& slot) {
        const Attempt& attempt = plan_.present();
        this->choices = attempt.settings();
        slot.replace({.options = Option::settle(options_, this->choices),
                      .method_type = attempt.method,
                      .preconditioner_type = attempt.preconditioner,
                      .in_single = in_single_});
    }

    /// Gives up single precision or, failing that, the present attempt. False if there is nothing else to try.
    bool move_on(SolverSlot<T>& slot, const Setback& setback) {
        const Attempt& attempt = plan_.present();
        const std::string tried = fmt::format("{} with {}{} {}", method_option.word_for(attempt.method),
                                              attempt.coarsening == CoarseningType::smoothed ? "smoothed " : "",
                                              type_option.word_for(attempt.preconditioner), setback.text);
        if (may_go_double() && setback.kind != Setback::Kind::no_memory) {
            in_single_ = false;
            this->notes.push_back(fmt::format("in single precision {}, so the solver went on in double", tried));
        } else if (plan_.move_on(setback)) {
            const char* next = plan_.has_gone_back() ? "went back to the best that it had tried" : "moved on";
            this->notes.push_back(fmt::format("{}, so the solver {}", tried, next));
        } else {
            return false;
        }
        put_attempt_in(slot);
        return true;
    }

    void set_up_or_move_on(SolverSlot<T>& slot, const std::function<void()>& checkpoint) {
        while (true) {
            try {
                slot.set_up(checkpoint);
            } catch (const OutOfMemory& error) {
                if (!move_on(slot, {Setback::Kind::no_memory, fmt::format("did not fit ({})", error.what())})) throw;
                continue;
            }
            const std::optional<Failure>& failure = slot.failure();
            if (!failure ||
                !move_on(slot, {Setback::Kind::no_set_up, fmt::format("could not be set up ({})", failure->cause)}))
                return;
        }
    }

    void update(Watch& watch, const Run& run, const StoppingCriterion& criterion) const {
        if (run.stop == goal_reached) watch.monitor = monitor_for(criterion);
        if (!may_go_double()) return;
        watch.shortfalls = falls_short(run, criterion.latest()) ? watch.shortfalls + 1 : 0;
        watch.lags =
            watch.lags || watch.shortfalls >= most_shortfalls || criterion.iterations_left() <= iterations_to_keep();
    }

    /// Why the present attempt should be given up for this column's sake.
    [[nodiscard]] std::optional<Setback> setback_of(const SystemMatrix<T>& matrix, const Job<T>& job,
                                                    int column) const {
        const Column& own = job.columns[column];
        const StoppingCriterion& criterion = own.criterion;
        const std::optional<Status> verdict = criterion.verdict();
        if (!own.takes_part() || !(verdict ? is_setback(verdict) : watches_[column].lags)) return std::nullopt;
        // No method gets below what rounding x alone leaves. Far from a solution, though, a huge x may be this one's
        // fault.
        const bool is_at_floor = verdict == Status::rounding_limit && !job.refined && criterion.is_near() &&
                                 criterion.latest().plain < 10 * criterion.latest().rounding;
        if (is_at_floor && !may_go_double() && matrix.global_nonzeros > worth_giving_up) return std::nullopt;

        const auto if_ended = verdict == Status::not_definite ? Setback::Kind::indefinite : Setback::Kind::stalled;
        return Setback{
            .kind = verdict ? if_ended : Setback::Kind::too_slow,
            .text = fmt::format("{} after {} iterations in all, at a relative residual of {:.1e}",
                                setback_text(verdict), criterion.iterations(), criterion.best().plain / own.load),
            .rate = watches_[column].monitor.rate()};
    }

    /// A set-up on the host can be long, so the monitor and the time limit are heard during it too.
    /// False if the caller ended it.
    bool set_up_while_listening(SolverSlot<T>& slot, Job<T>& job, int column) {
        using Clock = std::chrono::steady_clock;
        Clock::time_point asked;
        const auto listen = [&] {
            if (device_.ranks != nullptr || Clock::now() - asked < std::chrono::milliseconds(100)) return;
            if (!job.caller.wants_more_of(job.columns[column])) throw Interruption{};
            asked = Clock::now();
        };
        try {
            set_up_or_move_on(slot, listen);
            return true;
        } catch (const Interruption&) {
            return false;
        }
    }

    void change_attempt(OuterLoop<T>& loop, Job<T>& job, int complainer, const Setback& setback) {
        const bool minimized_error = loop.slot.settings().method.minimizes_error;
        if (!move_on(loop.slot, setback)) {
            watches_ = {};  // with nothing else to try, it may take as long as it needs
            return;
        }
        job.r = {};
        const bool is_wanted = set_up_while_listening(loop.slot, job, complainer);
        std::vector<int> unsolved;
        for (int c = 0; c < int(job.columns.size()); ++c) {
            Column& column = job.columns[c];
            StoppingCriterion& criterion = column.criterion;
            if (!column.takes_part() || !(column.is_open() || is_setback(criterion.verdict()))) continue;
            if (!is_wanted) {
                criterion.cancel();
                continue;
            }
            unsolved.push_back(c);
            // CG's latest iterate has the least error even if its residual has risen somewhat.
            const bool is_latest_better =
                minimized_error && column.is_open() && criterion.latest().plain < 1e3 * criterion.best().plain;
            if (!criterion.latest_is_best() && !is_latest_better) loop.restore_best(job, c);
        }
        if (!is_wanted) return;
        const std::vector<Norms> residuals = loop.recompute(job);
        for (const int c : unsolved) loop.open(job, c, residuals[c]);
    }

    Device device_;
    Options options_;
    int max_iterations_ = StoppingRules(options_).max_iterations;
    bool in_single_ = precision_of(options_) != Precision::in_double;
    Plan plan_;
    std::array<Watch, max_columns> watches_;
};

}  // namespace

template <class T>
std::unique_ptr<Fallback<T>> fallback_chain_for(const Device& device, const Options& options) {
    if (is_fully_named(options)) return nullptr;
    return std::make_unique<FallbackChain<T>>(device, options);
}

KRYLITE_INSTANTIATE_DOUBLE(fallback_chain_for)

}  // namespace krylite::KRYLITE_DEVICE
