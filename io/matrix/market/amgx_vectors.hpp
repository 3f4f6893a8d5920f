// What AmgX puts after the entries of a Matrix Market file.
#pragma once

#include "io/line_reader.hpp"
#include "io/matrix/market/matrix_market_header.hpp"

namespace krylite::io {

template <class T>
struct AmgxVectors {
    Triplets<T> diagonal;
    std::optional<AnyDense> rhs;
    std::optional<AnyDense> guess;  ///< which AmgX calls the solution
};

/// Those that the header declares, from the rest of the file.
template <class T>
AmgxVectors<T> read_amgx_vectors(LineReader& lines, const MarketHeader& header);

}  // namespace krylite::io
