#pragma once

#include "precond/preconditioner.hpp"

namespace krylite::on_cpu {

/// What `make` makes of A(order, order), for vectors in the numbering of A. It must not use `SetupContext::stored`.
template <class T>
std::unique_ptr<Preconditioner<T>> make_in_order(const SetupContext<T>& given, const Array<Index>& order,
                                                 MakePreconditioner<T> make);

}  // namespace krylite::on_cpu
