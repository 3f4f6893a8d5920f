// The sets of unknowns whose errors are judged apart: fields in their own units, materials, and separate regions.
// They are found from the matrix alone.
#pragma once

#include <cstdint>
#include <vector>

#include "solvers/error/error_check.hpp"
#include "sparse/system_matrix.hpp"

namespace krylite::KRYLITE_DEVICE {

struct Segment {
    int label = 0;
    int field = 0;  ///< the same for segments that share their units, such as two materials of one temperature
    bool may_have_offset = true;  ///< it is large enough for its range to say how much x varies
    bool is_prescribed = false;   ///< each of its rows has only a diagonal entry
};

struct Segments {
    static constexpr int most_labels = 256;

    Array<std::uint8_t> label;  ///< of each row; empty if there is only one segment
    std::vector<Segment> all{Segment{}};
    Contrast contrast;  ///< the worst of any part
};

/// With `has_null_space`, parts that nothing holds do not count towards the contrast.
template <class T>
Segments segments_of(const Device& device, const SystemMatrix<T>& system, bool has_null_space);

}  // namespace krylite::KRYLITE_DEVICE
