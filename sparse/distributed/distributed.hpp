// A matrix whose rows are spread over ranks: the local block in any format, and the off-diagonal block.
#pragma once

#include "sparse/analysis.hpp"
#include "sparse/distributed/halo.hpp"
#include "sparse/operator.hpp"

namespace krylite::KRYLITE_DEVICE {

/// `local` itself if there is no off-diagonal block. The exchange of ghosts overlaps the local product.
template <class T>
std::shared_ptr<Operator<T>> with_off_diagonal(const Device& device, std::shared_ptr<Operator<T>> local,
                                               const OffDiagonalBlock<T>& off_diagonal);

/// Columns [first, first + count), numbered from 0.
template <class T>
DeviceCsr<T> columns_of(const Device& device, const DeviceCsr<T>& matrix, Index first, Index count);

/// As `find_asymmetry`, over all ranks, with global numbers.
template <class T>
std::optional<Asymmetry<T>> find_asymmetry(const Device& device, const DeviceCsr<T>& local,
                                           const OffDiagonalBlock<T>& off_diagonal, const RowSizes& sizes,
                                           double tolerance);

/// All rows on each rank.
template <class T>
DeviceCsr<T> replicate(const Device& device, const DeviceCsr<T>& local, const OffDiagonalBlock<T>& off_diagonal);

}  // namespace krylite::KRYLITE_DEVICE
