// The caller's own preconditioner.
#include "core/error.hpp"
#include "precond/callback.hpp"

namespace krylite::KRYLITE_DEVICE {

PreconditionerKind user_preconditioner() {
    return {.name = "user",
            .options = {},
            .make = []<class T>(const SetupContext<T>& given) -> std::unique_ptr<Preconditioner<T>> {
                if constexpr (is_single<T>) {
                    throw bad_input("a preconditioner of your own needs precision=double");
                } else {
                    return std::make_unique<CallbackOperator<T>>(given.own);
                }
            },
            .pacing = Pacing::unrecorded};
}

}  // namespace krylite::KRYLITE_DEVICE
