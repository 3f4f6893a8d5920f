// The colours go round in a cycle along the natural order. That keeps most of its dependencies, so it costs far fewer
// iterations than a colouring with the fewest colours. A clash costs only time, since levels are found afterwards.
#include "sparse/ordering/multicolor.hpp"

#include "core/algorithms.hpp"
#include "sparse/algebra/galerkin_product.hpp"

namespace krylite::KRYLITE_DEVICE {

constexpr int most_colors = 64;

Pattern color_classes(const Device& device, const Pattern& pattern, int cycle) {
    const PatternView a = pattern.pattern();
    const Array<Index> colors = device.array<Index>(a.rows);
    device.fill_bytes(colors.data(), 0xff, colors.bytes());  // negative until known
    Index* color = colors.data();
    device.in_order(a.rows, 1, [=] KRYLITE_FN(Index i, Team, Bookmark & taken) {
        Index nearest = -1;  // the colour of the last row before i that it is coupled to
        for (; taken.position < a.length(i) && a.column[a.begin(i) + taken.position] < i; ++taken.position) {
            nearest = peek(color + a.column[a.begin(i) + taken.position]);
            if (nearest < 0) return false;
            taken.carried |= std::uint64_t{1} << nearest;
        }
        Index chosen = (nearest + 1) % cycle;
        for (int tried = 1; tried < most_colors && (taken.carried >> chosen & 1) != 0; ++tried) {
            chosen = tried < cycle ? (chosen + 1) % cycle : tried;
        }
        post(color + i, chosen);
        return true;
    });
    return groups_of(device, colors, most_colors).members;
}

Array<Index> multicolor_order(const Device& device, const Pattern& pattern) {
    const int cycle = lesser(most_colors, int(std::bit_ceil(unsigned(pattern.mean_length()) + 1)));
    return color_classes(device, pattern, cycle).column;
}

}  // namespace krylite::KRYLITE_DEVICE
