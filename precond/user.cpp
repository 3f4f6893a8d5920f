// The caller's own preconditioner.
#include "core/error.hpp"
#include "precond/callback.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

template <class T>
std::unique_ptr<Preconditioner<T>> make_user(const SetupContext<T>& given) {
    if (!given.data.preconditioner.apply)
        throw bad_input("{} cannot be user: only preconditioner.type can", given.options.key(type_option.key));
    if (given.data.preconditioner.varies) given.require_flexible("this preconditioner");
    if constexpr (is_single<T>) {
        throw bad_input("a preconditioner of your own needs precision=double");
    } else {
        return std::make_unique<CallbackOperator<T>>(given.data.preconditioner);
    }
}

}  // namespace

PreconditionerKind user_preconditioner() {
    return {.make = [](const auto& given) { return make_user(given); },
            .traits = {.pacing = Pacing::unrecorded, .needs_callers_numbering = true}};
}

}  // namespace krylite::KRYLITE_DEVICE
