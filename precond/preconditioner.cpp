#include "precond/preconditioner.hpp"

#include "core/error.hpp"

namespace krylite::KRYLITE_DEVICE {

namespace {

#define KIND(name) name##_preconditioner,
constexpr std::array kinds{KRYLITE_PRECONDITIONERS(KIND)};

}  // namespace

PreconditionerKind kind_of(PreconditionerType type) { return kinds[std::size_t(type)](); }

OptionTable preconditioner_option_table() {
    return with_options_of(kinds, &PreconditionerKind::options, {type_option});
}

OptionTable preconditioner_data_table() { return with_options_of(kinds, &PreconditionerKind::data, {}); }

PreconditionerTraits traits_of(const Scope& options, PreconditionerType if_auto) {
    PreconditionerKind kind = kind_of(type_option.choice<PreconditionerType>(options).value_or(if_auto));
    if (std::ranges::count(kind.options, block_size_option.key, &Option::key) > 0)
        kind.traits.named_node_size = block_size_option.integer(options);
    if (kind.adjust_traits != nullptr) kind.adjust_traits(options, kind.traits);
    return kind.traits;
}

std::string Surroundings::advice(const Option& option, std::string_view value) const {
    return fmt::format("Try {}={}.", options.key(option.key), value);
}

void Surroundings::require_flexible(std::string_view what) const {
    if (demands.latitude == Latitude::any) return;
    throw bad_input("{} varies from call to call, so the method outside it must be fcg or fgmres", what);
}

template <class T>
int SetupContext<T>::node_size() const {
    const int size = block_size_option.is_auto(options) ? matrix.node_size(device) : block_size_option.integer(options);
    if (matrix.a.rows % size == 0) return size;
    throw bad_input("{} is {}, which does not divide the {} rows", options.key(block_size_option.key), size,
                    matrix.a.rows);
}

template <class T>
void set_up(std::unique_ptr<Preconditioner<T>>& m, const SetupContext<T>& given, PreconditionerType if_auto) {
    const PreconditionerType type = type_option.choice<PreconditionerType>(given.options).value_or(if_auto);
    given.log.parts.insert_or_assign(given.options.prefix(), type);
    given.choose(type_option, type_option.word_for(type));
    if (m && m->update_values(given)) return;
    m.reset();
    m = kind_of(type).make.for_scalar<T>()(given);
}

KRYLITE_INSTANTIATE_CLASS(SetupContext)
KRYLITE_INSTANTIATE(set_up)

}  // namespace krylite::KRYLITE_DEVICE
