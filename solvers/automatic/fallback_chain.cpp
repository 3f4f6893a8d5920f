#include "solvers/automatic/fallback_chain.hpp"

#include "core/error.hpp"
#include "solvers/stopping.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

/// A failure's message without its advice, which is of no use where the solver helps itself.
std::string_view cause_in(std::string_view message) { return message.substr(0, message.find(". Try")); }

}  // namespace

template <class T>
Means<T>::Means(Device& device, Subject<T>& subject, Options options)
    : device_(device),
      subject_(subject),
      options_(std::move(options)),
      in_single_(!precision_option.is(options_, "double")) {}

template <class T>
void Means<T>::take_values() {
    const RowSizes& sizes = subject_.sizes;
    const double mean_length = double(subject_.nonzeros_of_all) / double(greater<Offset>(1, subject_.rows_of_all));
    std::vector<Attempt> attempts = attempts_for(
        {Index(lesser<Offset>(subject_.rows_of_all, INT32_MAX)), subject_.nonzeros_of_all,
         has_hubs(sizes.longest_row, mean_length), is_gpu, bool(subject_.border), sizes.has_zero_diagonal,
         sizes.diagonal_has_one_sign, sizes.off_diagonal_weight,
         on_any(device_.ranks, bool(subject_.extras.modes.small.view)), [&] { return subject_.is_hermitian(); }},
        options_);
    if (attempts != course_.attempts() || failure_) {
        course_ = Course(std::move(attempts));
        corrector_.reset();
        notes_.clear();
    }
    set_up(renewal());
}

template <class T>
Renewal Means<T>::renewal() const {
    if (renewal_option.is(options_, "keep")) return Renewal::keep;
    if (renewal_option.is(options_, "refresh")) return Renewal::refresh;
    const bool has_aged = latest_iterations_ > 1.3 * fresh_iterations_ + 2;
    return has_aged || renewal_option.is(options_, "rebuild") ? Renewal::rebuild : Renewal::refresh;
}

template <class T>
void Means<T>::record_solve(int iterations) {
    latest_iterations_ = iterations;
    if (fresh_iterations_ == 0) fresh_iterations_ = iterations;
}

template <class T>
void Means<T>::set_up(Renewal renewal) {
    // Until this has succeeded there is no corrector, so no solve can run on one that is half updated.
    std::unique_ptr<Corrector<T>> corrector = std::move(corrector_);
    if (!corrector || renewal == Renewal::rebuild) fresh_iterations_ = latest_iterations_ = 0;
    if (!corrector) {
        const Options settled = Option::settle(options_, course_.choices());
        recipe_ = {settled, method_named(settled.values().at("solver.method")),
                   preconditioner_named(settled.values().at("preconditioner.type"))};
        corrector = make_corrector<T>(device_, *recipe_, in_single_);
    }
    failure_.reset();
    try {
        agree(device_.ranks, [&] {
            corrector->take(subject_, renewal);
            corrector->prepare(columns_);
        });
        corrector_ = std::move(corrector);
    } catch (const Failure& failure) {
        corrector.reset();
        failure_ = failure;
        move_on({Setback::Kind::no_set_up, fmt::format("could not be set up ({})", cause_in(failure.message))});
    } catch (const Error& error) {
        corrector.reset();
        if (error.fault() != Fault::machine || !std::string_view(error.what()).starts_with("out of memory")) throw;
        if (!move_on({Setback::Kind::no_memory, fmt::format("did not fit ({})", error.what())})) throw;
    }
}

template <class T>
bool Means<T>::may_go_double() const {
    return in_single_ && !course_.is_short_of_memory() && precision_option.is(options_, "mixed");
}

template <class T>
bool Means<T>::move_on(const Setback& setback) {
    const bool is_smoothed = course_.choices().contains("preconditioner.aggregation") &&
                             recipe_->options.values().at("preconditioner.aggregation") == "smoothed";
    const std::string tried =
        fmt::format("{} with {}{}", recipe_->method.name, is_smoothed ? "smoothed " : "", recipe_->preconditioner.name);
    if (may_go_double() && setback.kind != Setback::Kind::no_memory) {
        notes_.push_back(
            fmt::format("in single precision {} {}, so the solver went on in double", tried, setback.text));
        in_single_ = false;
    } else {
        if (!course_.move_on(setback)) return false;
        notes_.push_back(fmt::format("{} {}, so the solver {}", tried, setback.text,
                                     course_.has_gone_back() ? "went back to the best that it had tried" : "moved on"));
    }
    corrector_.reset();
    set_up(Renewal::rebuild);
    return true;
}

template <class T>
Vectors<T> Means<T>::prepare(int columns) {
    columns_ = columns;
    if (!corrector_ && !failure_) set_up(Renewal::rebuild);  // the last try ended in an error
    if (corrector_) return corrector_->prepare(columns);
    spare_ = device_.block<T>({subject_.a.rows, columns});
    return spare_.view;
}

template <class T>
Options::Values Means<T>::choices() const {
    Options::Values chosen;
    if (corrector_)
        chosen = corrector_->storage.choices, chosen.insert(corrector_->choices.begin(), corrector_->choices.end());
    for (const auto& choice : course_.choices())
        chosen.emplace(choice.first, recipe_->options.values().at(choice.first));
    return chosen;
}

template <class T>
std::vector<std::string> Means<T>::notes() const {
    std::vector<std::string> all = notes_;
    if (!corrector_) return all;
    for (const auto* more : {&corrector_->storage.notes, &corrector_->notes})
        all.insert(all.end(), more->begin(), more->end());
    return all;
}

#define INSTANTIATE(T) template class Means<T>;
KRYLITE_FOR_DOUBLE_SCALARS(INSTANTIATE)

}  // namespace krylite::KRYLITE_DEVICE
